"""The errors that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class UIEError(ValueError):
    """Bad input. The message names the cause and the remedy; commands print it without a traceback."""


class SchemaError(UIEError):
    """A schema that is malformed, past a limit, or not one that the model can answer."""


class ModelError(UIEError):
    """A model that cannot be found, read or run."""


class DataError(UIEError):
    """Labelled data that cannot be read or used."""


def missing_extra(work: str, extra: str, more: str = "") -> UIEError:
    """The project is not on PyPI, so the command depends on where it was installed from."""
    return UIEError(
        f'{work} needs the extra "{extra}". Repeat your install command with it: pip install ".[{extra}]" in a clone, '
        f'"WHEEL[{extra}]" for a wheel, or "uie-extract[{extra}] @ git+URL". {more}'.rstrip()
    )


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error when `word` looks like a typo of a known one."""
    close = get_close_matches(word, list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def shorten(value: object, width: int = 60) -> str:
    """The value as it should stand in a message: quoted, on one line and of bounded length."""
    shown = repr(value)
    return shown if len(shown) <= width else shown[: width - 3] + "..."
