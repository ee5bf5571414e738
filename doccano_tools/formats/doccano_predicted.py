"""Rows that began as predictions, with labels under the keys of every type of project.

A project takes its own keys and exports the others unchanged, as metadata. Those hold none of the corrections, and
only the order of the keys tells them apart: doccano writes metadata, then the project's labels, then `Comments`.
"""

from doccano_tools.formats.fields import Row
from doccano_tools.log import BadRecord

# PostgreSQL orders metadata by the length of its keys, so this one must be longer than any key for labels.
COLUMNS_KEY = "uie_columns"
# A project's keys, by the last of them.
_PROJECT_KEYS = {"label": ("label",), "relations": ("entities", "relations"), "entities": ("cats", "entities")}
_LABEL_KEYS = ("label", "cats", "entities", "relations")


def without_stale_labels(row: Row) -> Row:
    keys = list(row)
    later = keys[keys.index(COLUMNS_KEY) :]
    own = _last_label_key(later)
    if "entities" not in row:
        own = "label"  # a project without relations writes its spans over that key, and renames it
    elif "text" in later:
        own = None  # doccano writes the text first
    elif own is None and "Comments" in row:
        # The project's first text had no predictions, so their keys were added at the end.
        own = _last_label_key(keys[: keys.index("Comments")])
    elif own is None:
        return row  # it has not been through doccano
    if own not in _PROJECT_KEYS:
        raise BadRecord(
            "its keys are not in doccano's order, so its labels cannot be told from the predictions that were imported",
            "Give the export as doccano wrote it.",
        )
    return {key: value for key, value in row.items() if key in _PROJECT_KEYS[own] or key not in _LABEL_KEYS}


def _last_label_key(keys: list[str]) -> str | None:
    return next((key for key in reversed(keys) if key in _LABEL_KEYS), None)
