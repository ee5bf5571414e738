"""Writing a model's engine, and checking it against the model."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
import xxhash

from uie.checkpoints.checkpoint import Checkpoint, Model
from uie.checkpoints.shapes import Shapes
from uie.checkpoints.weights import require
from uie.core.errors import ModelError
from uie.core.packing import Arrays, Packing
from uie.engine import joint, prompt, tagger
from uie.engine.manifest import TENSORS, Manifest
from uie.engine.ops import NumpyOps
from uie.engine.session import Engine, Hardware

NETWORKS: dict[str, ModuleType] = {"prompt": prompt, "joint": joint, "tagger": tagger}
# The root mean square of the error, as a share of that of the outputs.
TOLERANCE = {"fp32": 1e-3, "fp16": 0.03, "int8": 0.3}

Network = Callable[[str, Packing, Arrays], Arrays]


def head_shapes(model: Model | Checkpoint) -> Shapes:
    return NETWORKS[model.settings.architecture].head_shapes(model.config, model.settings)


def shape_digest(model: Model | Checkpoint) -> str:
    """Of the tensors that the config and the schema imply. An export has no weights to hold those files against."""
    return xxhash.xxh3_64_hexdigest(repr(sorted((model.config.tensor_shapes() | head_shapes(model)).items())).encode())


def load_complete(checkpoint: Checkpoint) -> Model:
    """The model, which must have its heads as well as its encoder."""
    model = checkpoint.load()
    heads = head_shapes(model)
    if heads.keys().isdisjoint(model.weights):
        raise ModelError(
            f"{checkpoint.folder} is a bare encoder, with no heads to extract with. "
            "Fine-tune it first (uie finetune --model), or use a UIE model."
        )
    require(model.weights, heads, checkpoint.require_weights_file())
    return model


def build_engine(folder: Path, model: Model, manifest: Manifest, network: Network | None = None) -> None:
    """Write the engine into an empty folder. It must agree with the weights in NumPy, and with `network` if given."""
    from uie.engine.graph import GraphOps  # onnx is slow to import, and prediction needs it only here
    from uie.engine.tensor_file import TensorFile

    graphs = NETWORKS[model.settings.architecture].graphs(model.config, model.settings)
    folder.mkdir(exist_ok=True)
    with (folder / TENSORS).open("wb") as file:
        tensors = TensorFile(file)
        for name, define in graphs.items():
            graph = GraphOps(model.config, model.weights, manifest.precision, tensors)
            define(graph)
            (folder / f"{name}.onnx").write_bytes(graph.serialize())
    engine = Engine(folder, Hardware("cpu"))
    for name, define in graphs.items():
        plain = NumpyOps(model.config, model.weights)
        define(plain)
        found = engine.run(name, plain.packing, plain.inputs)
        _compare(found, plain.outputs, manifest.precision)
        if network:
            _compare(found, network(name, plain.packing, plain.inputs), manifest.precision)
    manifest.write(folder)


def _compare(found: Arrays, expected: Arrays, precision: str) -> None:
    for name, values in expected.items():
        error = np.linalg.norm(found[name] - values) / max(float(np.linalg.norm(values)), 1e-6)
        if not error <= TOLERANCE[precision]:
            remedy = "Check the install of onnxruntime" if precision == "fp32" else "Use fp32 for this model"
            raise ModelError(f"The {precision} engine's {name!r} differs from the model's by {error:.1%}. {remedy}.")
