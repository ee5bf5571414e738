"""Requests and responses, as JSON."""

import asyncio
import codecs
import json
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import Response

from uie.core.errors import shorten
from uie.serving.limits import BODY_SECONDS, MAX_BODY_BYTES, MAX_FIELDS, MAX_TEXTS, Refusal, too_large


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _unwrapped(value: Any) -> Any:
    return value.get("text") if isinstance(value, dict) else value


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":"))
_COUNTED = Field(max_length=MAX_TEXTS, fail_fast=True)
Labels = Annotated[
    Any,
    Field(
        alias="schema",
        description="A label, a list of schemas, or an object from labels to schemas. By default, the server's.",
        examples=[["city", {"person": ["employer"]}]],
    ),
]


class ExtractRequest(BaseModel, extra="forbid"):
    texts: Annotated[list[str], _COUNTED, BeforeValidator(_listed)]
    labels: Labels = None


class DoccanoRequest(BaseModel, extra="forbid"):
    text: str
    labels: Labels = None


class TaskflowData(BaseModel):
    text: Annotated[list[Annotated[str, BeforeValidator(_unwrapped)]], _COUNTED, BeforeValidator(_listed)]


class TaskflowParameters(BaseModel):
    """Like PaddleNLP's server, this one ignores every other parameter."""

    labels: Labels = None


class TaskflowRequest(BaseModel, extra="forbid"):
    data: TaskflowData
    parameters: TaskflowParameters | None = None


# The models from here on only describe responses. Checking each answer against them would cost more than making it.
class Answer(BaseModel):
    """A span, whose offsets count code points, or a class, which has none."""

    text: str
    start: int | None = None
    end: int | None = None
    probability: float
    source: Literal["rule"] | None = None
    relations: dict[str, list["Answer"]] | None = None


class ExtractResponse(BaseModel):
    results: list[dict[str, list[Answer]]]


class TaskflowResponse(BaseModel):
    result: list[dict[str, list[Answer]]]


class Problem(BaseModel):
    detail: str


Body = TypeVar("Body", bound=BaseModel)


async def read_body(request: Request, shape: type[Body]) -> Body:
    # A browser sends this type to another site only if that site agrees beforehand, which this one never does.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send JSON, with the header 'Content-Type: application/json'.")
    raw = (await _bounded(request)).removeprefix(codecs.BOM_UTF8)
    try:
        value = from_json(raw, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise Refusal(422, f"The body is not JSON in UTF-8, with whole characters only: {error}.") from None
    if isinstance(value, dict) and len(value) > MAX_FIELDS:  # Pydantic would describe every unknown one
        raise Refusal(422, f"The body has {len(value):,} fields. /openapi.json lists those that it may have.")
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False, include_url=False)[0]) from None


def invalid(fault: Any) -> Refusal:
    """One of Pydantic's errors, without the value that it would quote."""
    if fault["type"] == "too_long":
        return too_large("The number of texts", MAX_TEXTS, "Send them in several requests.")
    place = shorten(".".join(map(str, fault["loc"]))) if fault["loc"] else "The body"
    return Refusal(422, f"{place}: {'Input should be an object' if fault['type'] == 'model_type' else fault['msg']}.")


def respond(value: Any, status: int = 200, headers: Any = None) -> Response:
    # A graph's texts may hold half a surrogate pair, which this writes as JSON's own escape.
    return Response(_ENCODER.encode(value).encode(errors="backslashreplace"), status, headers, "application/json")


async def _bounded(request: Request) -> bytes:
    declared, size, parts = int(request.headers.get("content-length", 0)), 0, []
    try:
        async with asyncio.timeout(BODY_SECONDS):
            if declared <= MAX_BODY_BYTES:
                async for part in request.stream():  # a chunked body declares no length
                    parts.append(part)
                    if (size := size + len(part)) > MAX_BODY_BYTES:
                        break
    except TimeoutError:
        raise Refusal(408, f"The body took over {BODY_SECONDS} seconds to arrive.", {"Connection": "close"}) from None
    if max(declared, size) > MAX_BODY_BYTES:
        raise too_large("The body's size in bytes", MAX_BODY_BYTES, "Send the texts in several requests.")
    return b"".join(parts)
