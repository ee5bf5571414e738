"""How much the server takes on, and how it says no."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException

MAX_HEAD_BYTES = 65_536
MAX_BODY_BYTES = 8_000_000
MAX_SCHEMA_BYTES = 500_000
MAX_TEXTS = 1_000
MAX_ANSWERS = 100_000  # for one text
BODY_SECONDS = 30
QUEUED_REQUESTS = 8  # a queue holds the work of this many of the largest requests


@dataclass(frozen=True)
class Limits:
    """Those that depend on the machine. Work is the characters that the model reads."""

    work: int
    requests: int


class Refusal(HTTPException):
    """An answer other than 200. Its message goes to the client and nowhere else."""


def too_large(what: str, limit: int, remedy: str) -> Refusal:
    return Refusal(413, f"{what} is over the limit of {limit:,}. {remedy}")


def too_busy() -> Refusal:
    return Refusal(429, "The server has too many requests waiting. Try again in a moment.", {"Retry-After": "1"})
