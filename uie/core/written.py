"""What the readers of JSON, YAML and word lists share."""

from pathlib import Path
from typing import Any

from uie.core.errors import SchemaError


class Pairs(tuple[tuple[Any, Any], ...]):
    """A mapping as a file writes it. A dict would keep only the last of a repeated key."""


def read_limited(path: Path, limit: int, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise SchemaError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except ValueError:
        raise SchemaError(f"Cannot read the {what} {str(path)!r}: no file can have that name.") from None
    if len(content) > limit:
        raise SchemaError(f"The {what} {path} is larger than the limit of {limit >> 20} MB.")
    return content
