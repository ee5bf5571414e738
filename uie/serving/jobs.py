"""What a request asks of the model, checked and weighed before it joins a queue."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from uie.core.schema import Schema
from uie.prediction.api import MAX_TEXT_LENGTH, UIE
from uie.prediction.prompt import PromptArchitecture
from uie.prediction.walk import Extraction, Inquiry, Result
from uie.serving.limits import MAX_ANSWERS, MAX_REQUEST_ANSWERS, MAX_SCHEMA_BYTES, Refusal, too_large

_CACHED_SCHEMAS, _CACHED_BYTES = 128, 4096
_PROMPT_CHARACTERS = 256  # a longer list of options is asked in parts, and each part reads the text again
_ASK_FOR_LESS = "Use a shallower schema, or send less text at a time."

Render = Callable[[Extraction], Any]


@dataclass(eq=False, slots=True)
class Job:
    """`done` gets what `render` makes of each text. Cancelling it drops the texts that have not begun."""

    texts: list[str]
    work: list[int]  # for each text
    schema: Schema
    render: Render
    done: asyncio.Future[list[Any]] = field(default_factory=asyncio.Future)
    rendered: list[Any] = field(default_factory=list)


class _Weighed(NamedTuple):
    schema: Schema
    readings: int  # of each text
    prompts: int  # the characters read beside each text


class Intake:
    def __init__(self, model: UIE, max_work: int) -> None:
        self._model = model
        self._max_work = max_work
        self._default = model.schema and self._weigh(model.schema)
        self._remembered = lru_cache(_CACHED_SCHEMAS)(self._read)

    def job(self, texts: list[str], labels: Any, render: Render) -> Job:
        schema, readings, prompts = self._chosen(labels)
        if max(map(len, texts), default=0) > MAX_TEXT_LENGTH:
            raise too_large("A text's length", MAX_TEXT_LENGTH, "Split it into several texts.")
        work = [max(len(text), 1) * readings + prompts for text in texts]
        if sum(work) > self._max_work:
            what = f"The request's work, {sum(work):,} characters to read,"
            raise too_large(what, self._max_work, f"Send less text{' or fewer labels' * (readings > 1)} at a time.")
        return Job(texts, work, schema, render)

    def _chosen(self, labels: Any) -> _Weighed:
        if labels is None:
            if not self._default:
                raise Refusal(422, 'This server has no default schema. Send one, such as "schema": ["person", "city"].')
            return self._default
        written = to_json(labels)
        if len(written) > MAX_SCHEMA_BYTES:
            raise too_large("The schema's size in bytes", MAX_SCHEMA_BYTES, "Ask for fewer labels at a time.")
        return self._remembered(written) if len(written) <= _CACHED_BYTES else self._read(written)

    def _read(self, written: bytes) -> _Weighed:
        schema = Schema.parse(from_json(written))  # never Schema.load, which reads files and patterns
        self._model.architecture.check(schema)
        return self._weigh(schema)

    def _weigh(self, schema: Schema) -> _Weighed:
        if not isinstance(self._model.architecture, PromptArchitecture):
            return _Weighed(schema, 1, 0)
        lengths = [len(path[-1].wording) for path in schema.walk() if path[-1].asks_model]
        readings = sum(1 + length // _PROMPT_CHARACTERS for length in lengths)
        return _Weighed(schema, max(readings, 1), sum(lengths))


class BoundedResults:
    """A result repeats what was asked once under every parent that shares it, so it can double at each level."""

    _answers = 0  # in the request so far

    def __call__(self, extraction: Extraction) -> Result:
        count = _count_answers(extraction.roots, {})
        self._answers += count
        if count > MAX_ANSWERS:
            raise too_large("The number of answers for a text", MAX_ANSWERS, _ASK_FOR_LESS)
        if self._answers > MAX_REQUEST_ANSWERS:
            raise too_large("The number of answers for a request", MAX_REQUEST_ANSWERS, _ASK_FOR_LESS)
        return extraction.to_result()


def _count_answers(inquiries: list[Inquiry], counted: dict[int, int]) -> int:
    total = 0
    for inquiry in inquiries:
        if inquiry.chosen:
            if id(inquiry) not in counted:
                counted[id(inquiry)] = sum(1 + _count_answers(below, counted) for below in inquiry.chosen.values())
            total += counted[id(inquiry)]
    return total
