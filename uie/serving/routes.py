"""Routes that read their own bodies, within our limits, and are still described in OpenAPI."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from uie.serving.bodies import Problem

PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        401: "The API key is missing or wrong",
        413: "Too large",
        422: "Malformed",
        429: "Too many requests are waiting",
    }.items()
}


def post(app: FastAPI, path: str, request: type[BaseModel], response: type[BaseModel] | None = None) -> Callable:
    """A decorator for a function from a `Request` to a `Response`. The gate calls it directly."""
    schema = request.model_json_schema()
    body = {"required": True, "content": {"application/json": {"schema": _inlined(schema, schema.pop("$defs", {}))}}}
    return app.post(path, openapi_extra={"requestBody": body}, responses=PROBLEMS, response_model=response)


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    """A reference to `$defs` would point at nothing in the whole document."""
    if isinstance(part, list):
        return [_inlined(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(definitions[part["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(value, definitions) for key, value in part.items()}
