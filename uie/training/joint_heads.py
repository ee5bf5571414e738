"""Carrying a joint model's or a tagger's heads over to another schema."""

from collections.abc import Hashable, Mapping

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.config import Weights
from uie.checkpoints.settings import Settings
from uie.core.crf import KINDS, tag_of
from uie.core.labels import LabelTable
from uie.core.roles import crf_labels


def carried_heads(start: Model, settings: Settings, fresh: Weights) -> tuple[Weights, bool]:
    """The `fresh` heads with all that `start` has learnt about the same labels put in, and whether any part is new."""
    if start.settings.architecture != settings.architecture:
        return fresh, True
    old_places, new_places = _label_places(start.settings.label_table()), _label_places(settings.label_table())
    same_labels = old_places == new_places
    heads, any_new = dict(fresh), start.settings.parent_layers != settings.parent_layers
    for name, tensor in fresh.items():
        layer, old = name.partition(".")[0], start.weights.get(name)
        if old is not None and layer in new_places:
            into, source = (it if layer == "markers" else it.T for it in (tensor, old))
            known = old_places[layer] if into.shape[1:] == source.shape[1:] else {}
            for key, place in new_places[layer].items():
                if key in known:
                    into[place] = source[known[key]]
                else:
                    any_new = True
        elif old is not None and old.shape == tensor.shape and (same_labels or not layer.endswith("moves")):
            heads[name] = old
        else:
            any_new = True
    return heads, any_new


def _label_places(table: LabelTable) -> dict[str, Mapping[Hashable, int]]:
    """For each layer that has a place per label, which is whose."""
    places: dict[str, Mapping[Hashable, int]] = {
        "markers": {key: row for row, key in enumerate([None, *table.parents])}
    }
    for head, columns in table.heads.items():
        places[f"{head}_verdict"] = dict(columns.spans.items())
        places[f"{head}_options"] = dict(columns.options.items())
        places[f"{head}_pointers"] = {
            (label, side): 3 * column + side for label, column in columns.spans.items() for side in range(3)
        }
        places[f"{head}_tags"] = {None: 0} | {
            (label, kind): tag_of(number, kind)
            for number, label in enumerate(crf_labels(head, columns))
            for kind in KINDS
        }
    return places
