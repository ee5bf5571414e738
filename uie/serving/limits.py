"""How much the server takes on, and how it says no."""

from dataclasses import dataclass

MAX_HEAD_BYTES = 65_536
MAX_BODY_BYTES = 8_000_000
MAX_SCHEMA_BYTES = 500_000
MAX_TEXTS = 1_000
MAX_FIELDS = 100
MAX_ANSWERS, MAX_REQUEST_ANSWERS = 100_000, 500_000  # for one text, and for all of a request's
BODY_SECONDS = IDLE_SECONDS = 30
QUEUED_REQUESTS = 8  # a queue holds the work of this many of the largest requests


@dataclass(frozen=True)
class Limits:
    """Those that depend on the machine. Work is the characters that the model reads."""

    work: int
    requests: int


@dataclass(eq=False)
class Refusal(Exception):
    """An answer other than 200. Its detail goes to the client and nowhere else."""

    status_code: int
    detail: str
    headers: dict[str, str] | None = None


def too_large(what: str, limit: int, remedy: str) -> Refusal:
    return Refusal(413, f"{what} is over the limit of {limit:,}. {remedy}")


def too_busy() -> Refusal:
    return Refusal(429, "The server has too many requests waiting. Try again in a moment.", {"Retry-After": "1"})
