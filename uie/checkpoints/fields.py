"""The values in a model's JSON files, each checked as it is read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from uie.core.errors import ModelError, shorten

LARGEST = 2**24  # of any size of a tensor
Kind = TypeVar("Kind")
Stored = Mapping[str, Any]

_WORDS = {bool: "true or false", str: "a string", list: "a list", dict: "an object"}


@contextmanager
def blaming(path: Path, remedy: str) -> Iterator[None]:
    """Turns a missing or wrong value into an error that names the file."""
    try:
        yield
    except ModelError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).removesuffix(".")
        raise ModelError(f"{path} is damaged: {cause}. {remedy}") from None


def require_format(stored: Stored, known: int, path: Path) -> None:
    if (found := whole(stored, "format")) > known:
        raise ModelError(f"{path} has the format {found}, which this release does not read. Upgrade it.")


def typed(stored: Stored, key: str, kind: type[Kind]) -> Kind:
    return _require(key, stored[key], isinstance(stored[key], kind), _WORDS[kind])


def one_of(stored: Stored, key: str, choices: Sequence[str]) -> str:
    return _require(key, stored[key], stored[key] in choices, f"one of {', '.join(choices)}")


def whole(stored: Stored, key: str, least: int = 1, most: int = LARGEST) -> int:
    value = stored[key]
    return _require(key, value, type(value) is int and least <= value <= most, f"a whole number in {least}-{most:,}")


def share(stored: Stored, key: str) -> float:
    value = stored[key]
    return float(_require(key, value, type(value) in (int, float) and 0 <= value <= 1, "a number from 0 to 1"))


def strings(value: Any, name: str) -> tuple[str, ...]:
    holds = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return tuple(_require(name, value, holds, "a list of strings"))


def _require(name: str, value: Any, holds: bool, rule: str) -> Any:
    if not holds:
        raise ValueError(f"{name} is {shorten(value)}, but must be {rule}")
    return value
