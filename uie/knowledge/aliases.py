"""The alias file: other names for the same entity."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from uie.bulk.inputs import BadRecord, read_inputs
from uie.core.errors import SchemaError, UIEError, shorten
from uie.core.written import Pairs, read_limited
from uie.core.yaml_values import read_yaml
from uie.knowledge.names import name_key, tidy

MAX_MAPPING_FILE = 16 << 20
_SHAPE = "Map each name to a list of its aliases, or give a CSV file with the columns name and alias."


class Aliases:
    def __init__(self) -> None:
        self.keys: dict[str, str] = {}  # from the key of an alias, or of a name, to that of the name
        self.spellings: dict[str, dict[str, None]] = {}  # by a name's key: the name, and then its aliases

    @classmethod
    def load(cls, path: Path) -> "Aliases":
        aliases = cls()
        is_table = path.suffix.lower() in (".csv", ".tsv")
        for place, name, alias in _rows(path) if is_table else _entries(path):
            if not (isinstance(name, str) and isinstance(alias, str) and name.strip()):
                raise UIEError(f"{place}: a name or an alias is missing, or is not a string. {_SHAPE}")
            for spelling in (name, alias) if alias.strip() else (name,):
                aliases._add(place, name, spelling)
        return aliases

    def _add(self, place: str, name: str, spelling: str) -> None:
        key = name_key(name)
        if (other := self.keys.setdefault(name_key(spelling), key)) != key:
            raise UIEError(
                f"{place}: {shorten(spelling)} stands for both {shorten(next(iter(self.spellings[other])))} and "
                f"{shorten(name)}. List all the aliases of an entity under one name."
            )
        self.spellings.setdefault(key, {})[tidy(spelling)] = None


def _rows(path: Path) -> Iterator[tuple[str, Any, Any]]:
    for record in read_inputs([path], "alias"):
        if isinstance(record, BadRecord):
            # A remedy with a flag is one for `uie extract`.
            fault = record.reason if " --" not in record.reason else f"{record.reason.partition('. ')[0]}."
            raise UIEError(f"{record.place}: {fault} An alias table is in UTF-8, with the columns name and alias.")
        yield record.place, {key.casefold(): cell for key, cell in record.fields.items()}.get("name"), record.text


def _entries(path: Path) -> Iterator[tuple[str, Any, Any]]:
    content = read_limited(path, MAX_MAPPING_FILE, "alias file")
    try:
        value = json.loads(content, object_pairs_hook=Pairs) if path.suffix.lower() == ".json" else read_yaml(content)
    except SchemaError as error:
        raise UIEError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise UIEError(f"{path} cannot be read: {error}. {_SHAPE}") from None
    if not isinstance(value, Pairs):
        raise UIEError(f"{path} holds no mapping. {_SHAPE}")
    for name, listed in value:
        for alias in (listed if isinstance(listed, list) else [listed]) if listed else [""]:
            yield f"{path}, under {shorten(name)}", name, alias
