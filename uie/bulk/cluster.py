"""A job on Ray Data: one task reads, a pool of actors answers, and the driver only writes.

A block is one pickled parcel, so users' columns never meet Arrow's types.
"""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from uie.bulk.answering import Answer, Answerer
from uie.bulk.identity import model_digest
from uie.bulk.job import Job
from uie.bulk.parcels import Inputs
from uie.bulk.ray_start import LOCAL, connected
from uie.checkpoints import official
from uie.core.errors import ModelError, UIEError

_BYTES_IN_FLIGHT_PER_WORKER = 32 * 2**20


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: int | None = None  # by default, as many as fit

    @contextmanager
    def __call__(self, job: Job, done: int) -> Iterator[Iterable[Answer]]:
        digest = model_digest(job.keywords)
        with connected(self.address) as ray:
            blocks = self._dataset(ray, job, done, digest).iter_batches(batch_size=None, batch_format="pyarrow")
            try:
                yield _in_order(blocks, done)
            except (ray.exceptions.RayError, ray.data.exceptions.ExecutionTimeoutError) as error:
                raise UIEError(f"Ray gave up: {error}\nWith --output, the same command resumes the job.") from None

    def _dataset(self, ray: Any, job: Job, done: int, digest: str) -> Any:
        keywords = _worker_keywords(job.keywords)
        needs = {"CPU": keywords["num_threads"], "GPU": int(keywords["device"] == "gpu")}
        workers = self._count(ray, needs)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(
            object_store_memory=(workers + 1) * _BYTES_IN_FLIGHT_PER_WORKER
        )
        context.target_max_block_size = 1  # each parcel leaves the reader at once
        context.enable_progress_bars = context.print_on_execution_start = False
        here = {f"node:{ray.util.get_node_ip_address()}": 0.001}  # only this node need see the inputs
        return (
            ray.data.from_items([0])
            .map_batches(_read, fn_args=(job.inputs, done, Path.cwd()), batch_size=None, num_cpus=0, resources=here)
            .map_batches(
                Worker,
                fn_constructor_args=(
                    replace(job, inputs=replace(job.inputs, texts=(), sources=()), keywords=keywords),
                    digest,
                ),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=workers),
                num_cpus=needs["CPU"],
                num_gpus=needs["GPU"],
            )
        )

    def _count(self, ray: Any, needs: dict[str, int]) -> int:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        fit = sum(min(int(node.get(name, 0) // need) for name, need in needs.items() if need) for node in nodes)
        # A cluster that was joined may grow to what is asked of it.
        if not (count := self.workers or fit) or (self.address == LOCAL and count > fit):
            raise UIEError(
                f"Ray has room for {fit} workers of {needs['CPU']} CPUs and {needs['GPU']} GPUs each. "
                "Change --workers, --num_threads or --device."
            )
        return count


def _worker_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    """A worker uses what Ray has reserved for it, and no more."""
    model, device = keywords["model"], keywords["device"] or "cpu"
    if device not in ("cpu", "gpu"):
        raise UIEError(f"--device is {device}, but Ray gives each worker its GPU. Use cpu or gpu.")
    if model and model not in official.MODELS and (folder := Path(model).expanduser()).is_dir():
        model = str(folder.absolute())
    return keywords | {"model": model, "device": device, "num_threads": keywords["num_threads"] or 1}


def _block(value: Any) -> Any:
    import pyarrow

    return pyarrow.table({"pickled": pyarrow.array([pickle.dumps(value)], pyarrow.large_binary())})


def _values(block: Any) -> Iterator[Any]:
    return map(pickle.loads, block["pickled"].to_pylist())


def _read(_: Any, inputs: Inputs, done: int, folder: Path) -> Iterator[Any]:
    """If it is killed, Ray runs it again and drops the blocks that it has had."""
    with chdir(folder):
        yield from map(_block, inputs.parcels(done))


class Worker:
    """Unpickling it imports `uie`, and so turns ONNX Runtime's reports off before that loads."""

    def __init__(self, job: Job, digest: str) -> None:
        self._answerer: Answerer | Exception
        try:
            if model_digest(job.keywords) != digest:
                raise ModelError("A worker's copy of the model differs from this node's. Give every node the same one.")
            self._answerer = job.answerer()
        except (UIEError, OSError) as error:  # raised here, it would reach the user inside Ray's traceback
            self._answerer = error

    def __call__(self, block: Any) -> Iterator[Any]:
        for parcel in _values(block):
            if isinstance(self._answerer, Exception):
                yield _block(self._answerer)
            else:
                yield _block((parcel.start + parcel.done, [*map(tuple, self._answerer.answer(parcel))]))


def _in_order(blocks: Iterable[Any], done: int) -> Iterator[Answer]:
    for value in (value for block in blocks if len(block) for value in _values(block)):
        if isinstance(value, Exception):
            raise value
        start, answers = value
        if start != done:
            raise UIEError(f"Ray gave record {start + 1:,} in the place of {done + 1:,}. Run the command again.")
        done += len(answers)
        yield from map(Answer._make, answers)
