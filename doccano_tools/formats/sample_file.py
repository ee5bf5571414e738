"""Sample files in PaddleNLP's format: a text, a prompt and its answers on each line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from doccano_tools.building import require_whole_characters
from doccano_tools.formats import fields
from doccano_tools.formats.fields import Row
from doccano_tools.formats.json_rows import is_json, read_rows
from doccano_tools.limits import require_few_enough, require_short_enough
from doccano_tools.log import BadRecord, Log
from doccano_tools.offsets import TEXT_CHANGED
from doccano_tools.records import Place
from doccano_tools.sampling import add_sample
from doccano_tools.sources import Source
from doccano_tools.words import trimmed
from uie.core.document import Span
from uie.core.errors import shorten
from uie.core.nodes import Node, Option
from uie.core.prompts import Prompt
from uie.core.samples import Sample

_encode = json.JSONEncoder(ensure_ascii=False).encode


def recognises(row: Row) -> bool:
    return "prompt" in row and "result_list" in row


def is_sample_file(source: Source) -> bool:
    if '"result_list"' not in source.text or not is_json(source):
        return False
    return any(recognises(row) for _, row in read_rows(source, Log()))


def sample_lines(samples: Iterable[Sample]) -> Iterator[str]:
    content, opening = None, ""
    for sample in samples:
        if sample.content is not content:  # a text's samples come together, and encoding it is most of the work
            content, opening = sample.content, f'{{"content": {_encode(sample.content)}, "result_list": '
        results = "" if sample.is_negative else ", ".join(_results(sample))
        yield f'{opening}[{results}], "prompt": {_encode(sample.prompt.text)}}}\n'


def _results(sample: Sample) -> Iterator[str]:
    """A class answer's offsets count back from the separator that follows the prompt."""
    back = len(sample.prompt.text) + 1
    classes = [(name, start - back, end - back) for name, start, end in sample.prompt.options if name in sample.options]
    for text, start, end in (*((span.text, span.start, span.end) for span in sample.spans), *classes):
        yield f'{{"text": {_encode(text)}, "start": {start}, "end": {end}}}'


def read_samples(source: Source, log: Log) -> list[Sample]:
    """Lines with the same text and prompt become one sample."""
    by_text: dict[str, dict[str, Sample]] = defaultdict(dict)
    for place, row in read_rows(source, log):
        with log.record(place):
            sample = _sample(place, row, log)
            if sample.prompt.text in by_text[sample.content]:
                log.tally("Samples merged into an earlier one with the same text and prompt", place)
            add_sample(by_text[sample.content], sample)
    return [sample for of_text in by_text.values() for sample in of_text.values()]


def _sample(place: Place, row: Row, log: Log) -> Sample:
    content, prompt = fields.string(row, "content"), fields.string(row, "prompt")
    if "result_list" not in row:
        raise fields.mistyped("'result_list'", None, "a list")
    if not prompt.strip():
        raise BadRecord("the prompt is blank")
    require_short_enough(max(content, prompt, key=len))
    require_few_enough(len(fields.items(row, "result_list")))
    require_whole_characters(content + prompt)
    spans, classes = set(), []
    for result in fields.objects(row, "result_list"):
        text, start, end = fields.string(result, "text"), fields.integer(result, "start"), fields.integer(result, "end")
        if start < 0:
            classes.append(Option(text.strip(), start + len(prompt) + 1, end + len(prompt) + 1))
            continue
        if end > len(content) or content[start:end] != text or not text:
            found = shorten(content[start:end])
            raise BadRecord(f"the answer {shorten(text)} is at {start}-{end}, where the text has {found}", TEXT_CHANGED)
        if text != text.strip():
            log.tally("Spans trimmed of white space", place)
        if text.strip():
            spans.add(Span.of(content, *trimmed(content, start, end)))
    options = () if spans and not classes else _options(prompt, classes)
    return Sample(content, Prompt(prompt, options), tuple(sorted(spans)), tuple(sorted({one.name for one in classes})))


def _options(prompt: str, answers: list[Option]) -> tuple[Option, ...]:
    """An answer is matched by name, since PaddleNLP's offsets may point into a longer option."""
    listing = prompt[: max(prompt.rfind("]"), prompt.rfind("］")) + 1] if answers else prompt
    found = Node.parse(listing.replace("\\", "_")).options  # a prompt has no escapes
    options = [Option(prompt[start:end], start, end) for _, start, end in found]
    names = {option.name for option in options}
    for answer in answers:
        if answer.name in names:
            continue
        # An option with a comma or a bracket of its own was not listed whole, but its offsets show it.
        before, after = prompt[: answer.start].rstrip()[-1:], prompt[answer.end :].lstrip()[:1]
        if (
            not 0 <= answer.start < answer.end
            or prompt[answer.start : answer.end] != answer.name
            or before not in tuple("[［,，")
            or after not in tuple("]］,，")
        ):
            raise BadRecord(
                f"the class {shorten(answer.name)} is not an option of the prompt {shorten(prompt)}",
                "Convert the export again with `uie convert`, which takes the options from the data.",
            )
        options = [answer, *(option for option in options if not answer.start <= option.start < answer.end)]
        names = {option.name for option in options}
    # A lone bracketed word with no answer is more likely part of a subject's name.
    return tuple(sorted(options, key=lambda option: option.start)) if answers or len(options) > 1 else ()
