"""The forms of `--schema`: inline JSON, a JSON or YAML file, or labels with commas between."""

import json
import os
import re
from pathlib import Path
from typing import Any

from uie.core.errors import SchemaError, shorten
from uie.core.rule_reading import RuleReader
from uie.core.written import Pairs, read_limited
from uie.core.yaml_values import read_yaml

MAX_JSON_FILE, MAX_YAML_FILE = 16 << 20, 2 << 20
_YAML_SUFFIXES = (".yaml", ".yml")
_SUFFIXES = (".json", *_YAML_SUFFIXES)
_PROTECTED = re.compile(r"\\[\[\]［］,，\\]|[\[［](?:\\.|[^\\\[\]［］])*+[\]］]")  # escapes, and lists of options
_SCHEMA_FILE = re.compile(r"(?:json|ya?ml)\s*$|\.(?:json|ya?ml)\b", re.IGNORECASE)
_ANY_FILE = re.compile(r"[/\\]|[.。][A-Za-z]\w{0,4}\s*$|^~", re.ASCII)


def named_file(argument: str | Path) -> Path | None:
    """The file that the argument names. What only looks like a file's name is refused, not taken for a label."""
    if isinstance(argument, Path):
        return Path(os.path.expanduser(argument))  # noqa: PTH111 - pathlib raises on an unknown user
    if _is_json(argument) or not argument.strip():
        return None
    path = os.path.expanduser(argument)  # noqa: PTH111 - unlike pathlib, these do not raise on what is no path
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        return Path(path)
    syntax = _syntax(argument)
    is_single = not re.search("[,，、]", syntax)
    near = [name for name in (path + suffix for suffix in _SUFFIXES) if os.path.exists(name)]  # noqa: PTH110
    if is_folder or near or _SCHEMA_FILE.search(syntax) or (is_single and _ANY_FILE.search(syntax)):
        hint = f"Did you mean {near[0]}?" if near else "Check its name."
        raise SchemaError(
            f"Cannot read the schema file {argument}: there is {'only a folder' if is_folder else 'none'}. {hint} "
            f"""If it is a label, give it as JSON: '{json.dumps([argument], ensure_ascii=False)}'."""
        )
    return None


def read_file(path: Path) -> bytes:
    return read_limited(path, MAX_YAML_FILE if _is_yaml(path) else MAX_JSON_FILE, "schema file")


def inline_value(argument: str) -> list[Any]:
    if _is_json(argument):
        return written_value(argument, None)
    syntax = _syntax(argument)
    places = re.finditer("[^,，\n]+" if re.search("[,，\n]", syntax) else "[^、]+", syntax)
    return [label for place in places if (label := argument[place.start() : place.end()].strip())]


def written_value(written: str | bytes, path: Path | None) -> list[Any]:
    """What `Schema.parse` takes. Only the content of a file gives rules."""
    try:
        value = read_yaml(written) if path and _is_yaml(path) else json.loads(written, object_pairs_hook=Pairs)
        return RuleReader(path and path.parent).below(None, value)
    except RecursionError:
        raise SchemaError("The schema is nested too deeply, or holds itself.") from None
    except SchemaError:
        raise
    except ValueError as error:
        if path:
            raise SchemaError(f"It is not JSON in UTF-8: {error}. A YAML file's name ends in .yaml.") from None
        raise SchemaError(f"The schema {shorten(written)} is not JSON: {error}.") from None


def _is_json(argument: str) -> bool:
    return argument.lstrip().startswith(("[", "{", '"', "'"))


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in _YAML_SUFFIXES


def _syntax(argument: str) -> str:
    """The argument with all that cannot separate labels blanked out."""
    return _PROTECTED.sub(lambda found: "_" * len(found[0]), argument)
