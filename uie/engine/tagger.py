"""The tagger: a small encoder under the joint model's pointer heads, or under a CRF for each level of the schema."""

from functools import partial

from uie.checkpoints.settings import Settings
from uie.checkpoints.shapes import Shapes, with_biases
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.crf import count_tags
from uie.core.roles import count_labels
from uie.engine import joint
from uie.engine.ops import Graphs, Ops, Value


def head_shapes(config: TaggerConfig, settings: Settings) -> Shapes:
    if config.head == "pointers":
        return joint.pointer_shapes(config.hidden, config.width, settings)
    shapes: Shapes = {}
    for head, columns in settings.label_table().heads.items():
        if columns.spans:
            tags = count_tags(count_labels(head, columns))
            shapes |= with_biases({f"{head}_tags": (config.hidden, tags)}) | {f"{head}_moves.weight": (tags, tags)}
        if columns.options:
            shapes |= with_biases({f"{head}_options": (config.hidden, len(columns.options))})
    return shapes


def graphs(config: TaggerConfig, settings: Settings) -> Graphs:
    if config.head == "pointers":
        return joint.graphs(config, settings) | {"text": lambda ops: joint.point_at_top(ops, _encode(ops))}
    tagged = [head for head, columns in settings.label_table().heads.items() if columns.spans]
    return {"text": _tag} | {f"{head}_moves": partial(_moves, head=head) for head in tagged}


def _encode(ops: Ops) -> Value:
    spelt = ops.take(ops.spell("encoder.characters", "encoder.character_cnn"), "spelt")
    parts = ops.join(ops.embedding("encoder.words", "ids"), ops.embedding("encoder.pairs", "pairs"), spelt)
    tokens = ops.add(ops.linear(parts, "encoder.token"), ops.embedding("encoder.cases", "cases"))
    around = ops.join(ops.take(tokens, "before"), tokens, ops.take(tokens, "after"))
    return ops.recur(ops.add(tokens, ops.linear(around, "encoder.word_cnn", "relu")), "encoder.lstm")


def _tag(ops: Ops) -> None:
    """Gives the logits of each head's tags and options, under the names of their layers."""
    states = _encode(ops)
    for name in ("top_tags", "top_options", "child_tags", "child_options"):
        if f"{name}.weight" in ops.weights:
            ops.output(name, ops.linear(states, name))


def _moves(ops: Ops, head: str) -> None:
    """Gives the CRF's transitions from each of `tags`. An export has no other place for them."""
    ops.output("moves", ops.embedding(f"{head}_moves", "tags"))
