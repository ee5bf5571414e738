"""The joint model: one pass over the text, a short pass per parent, and a score for each proposed span."""

from functools import partial

from uie.checkpoints.config import Config
from uie.checkpoints.settings import Settings
from uie.checkpoints.shapes import Shapes, lstm_shapes, with_biases
from uie.core.cascade import DISTANCE_BUCKETS, WIDTH_BUCKETS
from uie.core.labels import CHILD, TOP
from uie.core.stretches import CASES
from uie.engine.encoder import embed, run_layers
from uie.engine.ops import Graphs, Ops, Value

WIDTH = 256
PAIR_WIDTH = 64


def head_shapes(config: Config, settings: Settings) -> Shapes:
    return pointer_shapes(config.hidden, WIDTH, settings, {"cases.weight": (CASES, config.hidden)})


def pointer_shapes(hidden: int, width: int, settings: Settings, more_tables: Shapes | None = None) -> Shapes:
    """Of heads this wide, over an encoder whose states are `hidden` wide. A saved run depends on their order."""
    table = settings.label_table()
    layers: Shapes = {"top_project": (hidden, width)}
    tables: Shapes = dict(more_tables or {})
    for head, columns in table.heads.items():
        if labels := len(columns.spans):
            layers |= {f"{head}_pointers": (width, labels * 3), f"{head}_verdict": (PAIR_WIDTH, labels)}
            layers |= {f"{head}_{side}": (width, PAIR_WIDTH) for side in ("first", "last")}
            layers[f"{head}_pair"] = (PAIR_WIDTH, PAIR_WIDTH)
            tables[f"{head}_widths.weight"] = (WIDTH_BUCKETS, PAIR_WIDTH)
        if columns.options:
            layers[f"{head}_options"] = (width, len(columns.options))
    if table.parents:
        below = hidden if settings.parent_layers else width
        tables |= {"distances.weight": (DISTANCE_BUCKETS, below), "markers.weight": (len(table.parents) + 1, below)}
        layers |= {"child_project": (below, width), "child_mix": (width, width)}
        if not settings.parent_layers:
            layers |= {"parent_summary": (width, width), "lstm_out": (2 * width, width)}
            tables |= lstm_shapes("lstm", width)
    return with_biases(layers) | tables


def graphs(config: Config, settings: Settings) -> Graphs:
    table = settings.label_table()
    passes: Graphs = {"text": partial(text, settings=settings)}
    if table.parents:
        passes["parent"] = partial(parent, settings=settings)
    for head, columns in table.heads.items():
        if columns.spans:
            passes[f"{head}_pairs"] = partial(score_pairs, head=head)
    return passes


def text(ops: Ops, settings: Settings) -> None:
    """Gives the top head's outputs and, for the parent pass, the `states` below the top layers."""
    split = ops.config.layers - settings.parent_layers
    states = run_layers(ops, ops.add(embed(ops), ops.embedding("cases", "cases")), range(split))
    point_at_top(ops, run_layers(ops, states, range(split, ops.config.layers)))
    if settings.parent_layers and "child_mix.weight" in ops.weights:
        ops.output("states", states)


def point_at_top(ops: Ops, states: Value) -> None:
    """Gives the top head's outputs and, for the parent pass, its `features`."""
    features = ops.linear(states, "top_project", "gelu")
    _point(ops, features, TOP)
    if "child_mix.weight" in ops.weights:
        ops.output("features", features)


def parent(ops: Ops, settings: Settings) -> None:
    """Gives the child head's outputs, for rows that each have one parent marked."""
    config = ops.config
    features = ops.state_input("features", len(ops.weights["child_mix.weight"]))
    states = ops.state_input("states", config.hidden) if settings.parent_layers else features
    for name in ("distances", "markers"):
        states = ops.add(states, ops.embedding(name, name))
    if settings.parent_layers:
        states = run_layers(ops, states, range(config.layers - settings.parent_layers, config.layers))
    else:
        edges = ops.add(ops.take(features, "parent_firsts"), ops.take(features, "parent_lasts"))
        states = ops.add(states, ops.linear(edges, "parent_summary"))
        states = ops.add(states, ops.linear(ops.recur(states, "lstm"), "lstm_out"))
    _point(ops, ops.linear(ops.add(ops.linear(states, "child_project"), features), "child_mix", "gelu"), CHILD)


def _point(ops: Ops, features: Value, head: str) -> None:
    for name in ("pointers", "first", "last", "options"):
        if f"{head}_{name}.weight" in ops.weights:
            ops.output(name, ops.linear(features, f"{head}_{name}"))


def score_pairs(ops: Ops, head: str) -> None:
    """From `edges`, a span's `first` plus its `last`, to its `verdict` for each label."""
    edges = ops.add(ops.state_input("edges", PAIR_WIDTH), ops.embedding(f"{head}_widths", "widths"))
    hidden = ops.linear(edges, f"{head}_pair", "gelu")
    ops.output("verdict", ops.linear(hidden, f"{head}_verdict"))
