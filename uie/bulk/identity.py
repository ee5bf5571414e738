"""All that decides a job's output, so that a resume can tell whether it is the same job. Files count by content."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from uie.bulk.parcels import Inputs
from uie.bulk.parquet import count_parquet_rows
from uie.checkpoints.checkpoint import DESCRIPTION, Checkpoint
from uie.checkpoints.locate import locate
from uie.core.names import DEFAULT_MODEL
from uie.engine.manifest import ENGINE

# These move a probability in its last digits at most, and a job that ran out of memory has to change them.
_FREE = ("model", "source", "device", "num_threads", "batch_size")


class Survey(NamedTuple):
    digest: str
    records: int  # an estimate, for the progress bar


def model_files(keywords: dict[str, Any]) -> list[Path]:
    model = DEFAULT_MODEL if keywords["model"] is None else keywords["model"]
    checkpoint = Checkpoint.open(locate(model, keywords["source"]))
    folder = checkpoint.folder
    weights = [checkpoint.weights_file] if checkpoint.weights_file else sorted((folder / ENGINE).glob("*"))
    return [path for path in (*(folder / name for name in DESCRIPTION), *weights) if path.is_file()]


def model_digest(keywords: dict[str, Any]) -> str:
    return _digest(block for path in model_files(keywords) for block in _blocks(path))


def settings_of(keywords: dict[str, Any]) -> dict[str, Any]:
    shown = keywords | {"schema": _digest([ascii(keywords["schema"]).encode()])}
    return {f"--{name}": value for name, value in shown.items() if name not in _FREE}


def survey(inputs: Inputs) -> Survey:
    digest, records = xxhash.xxh3_128(ascii(inputs.texts).encode()), len(inputs.texts)
    for source in inputs.sources:
        size, lines, block = 0, 0, b""
        try:
            for block in _blocks(source.path):
                digest.update(block)
                size, lines = size + len(block), lines + block.count(b"\n")
        except OSError:
            size = -1  # the reader will report it
        digest.update(ascii((source.name, source.kind, size)).encode())
        lines += bool(block) and not block.endswith(b"\n")
        counts = {"lines": lines, "jsonl": lines, "csv": max(0, lines - 1)}
        records += count_parquet_rows(source) if source.kind == "parquet" else counts.get(source.kind, 1)
    return Survey(digest.hexdigest(), records)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block


def _digest(blocks: Iterable[bytes]) -> str:
    digest = xxhash.xxh3_128()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()
