"""The prompt model: the encoder under a start and an end pointer."""

from uie.checkpoints.config import Config
from uie.checkpoints.settings import Settings
from uie.checkpoints.shapes import Shapes, with_biases
from uie.engine.encoder import embed, run_layers
from uie.engine.ops import Graphs, Ops


def head_shapes(config: Config, settings: Settings) -> Shapes:
    return with_biases({"linear_start": (config.hidden, 1), "linear_end": (config.hidden, 1)})


def graphs(config: Config, settings: Settings) -> Graphs:
    return {"pointers": pointers}


def pointers(ops: Ops) -> None:
    """Gives the logits `start` and `end`, each [tokens, 1]."""
    states = run_layers(ops, embed(ops), range(ops.config.layers))
    ops.output("start", ops.linear(states, "linear_start"))
    ops.output("end", ops.linear(states, "linear_end"))
