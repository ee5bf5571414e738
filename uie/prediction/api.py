"""The `UIE` class."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from uie.checkpoints import official
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.locate import locate
from uie.checkpoints.settings import LabelPath, Settings
from uie.core.errors import SchemaError, UIEError, shorten
from uie.core.names import DECODINGS, DEFAULT_MODEL, PRECISIONS
from uie.core.prompts import Language, parse_language
from uie.core.schema import Node, Schema
from uie.core.windows import MIN_SEQ_LEN, Windowing
from uie.engine.session import Engine, Hardware
from uie.engine.store import find_engine
from uie.prediction.architectures import architecture_of
from uie.prediction.graph_decoding import GraphArchitecture
from uie.prediction.graph_lattices import Divider
from uie.prediction.interface import Architecture, Batching
from uie.prediction.ruled import RuledArchitecture
from uie.prediction.walk import Extraction, Result, walk

MAX_TEXT_LENGTH = 1_000_000
DEFAULT_THRESHOLD = 0.5
_CHUNK_TEXTS, _CHUNK_BATCHES = 512, 4  # how far a stream reads ahead
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 16_384


class UIE:
    """Extracts what a schema names from texts. One object may serve many threads.

    Args:
        schema: Labels, as strings, lists and dicts, or the `Path` of a schema file, which may hold rules.
            By default, the one that the model was trained on.
        model: An official model's name, a folder, or `owner/name` on Hugging Face. By default, "uie-base".
        task_path: A checkpoint or an export. It wins over `model`.
        schema_lang: "ch" (or "zh") or "en": how a child's prompt is worded. By default, as the model was trained.
        position_prob: The threshold for every label that the schema gives none.
            By default, those saved with the model, or else 0.5.
        decoding: "graph" weighs a text's answers against each other, and "local" decides each alone.
            By default, whichever did better on the model's dev set.
        max_seq_len: The tokens in a window. By default, what suits the texts that the model was trained on.
        batch_size: The most rows in a batch. Batches are filled to a budget of tokens in any case.
        split_sentence: Read each sentence alone.
        reach: In a text longer than a window, how many tokens on each side of a parent its children read.
            They always read one window around it.
        precision: "fp32", "int8" or "fp16". By default fp32, or an export's own.
        device: "cpu", "gpu" or "gpu:N". By default, a GPU when there is one.
        num_threads: By default, the cores that the process may use.
        source: Where to download an official model from: "huggingface" or "baidu".
    """

    def __init__(
        self,
        schema: Any = None,
        model: str | os.PathLike[str] | None = None,
        *,
        task_path: str | os.PathLike[str] | None = None,
        schema_lang: str | None = None,
        position_prob: float | None = None,
        decoding: str | None = None,
        max_seq_len: int | None = None,
        batch_size: int | None = None,
        split_sentence: bool = False,
        reach: int | None = None,
        precision: str | None = None,
        device: str | None = None,
        num_threads: int | None = None,
        source: str | None = None,
    ) -> None:
        # Whatever can be checked without the model is checked before any download.
        parsed = None if schema is None else Schema.of(schema)
        language = None if schema_lang is None else parse_language(schema_lang)
        _check_count("max_seq_len", max_seq_len, least=MIN_SEQ_LEN)
        _check_count("batch_size", batch_size, least=1)
        _check_count("num_threads", num_threads, least=1)
        _check_count("reach", reach, least=0)
        if position_prob is not None and not (isinstance(position_prob, Real) and 0 <= float(position_prob) <= 1):
            raise UIEError(f"position_prob is {shorten(position_prob)}, but must be a number from 0 to 1.")
        if precision not in (None, *PRECISIONS):
            raise UIEError(f"precision is {shorten(precision)}, but must be one of {', '.join(PRECISIONS)}.")
        if decoding not in (None, *DECODINGS):
            raise UIEError(f"decoding is {shorten(decoding)}, but must be one of {', '.join(DECODINGS)}.")
        hardware = Hardware.parse(device, num_threads)

        model = DEFAULT_MODEL if model is None else model
        checkpoint = Checkpoint.open(locate(model, source) if task_path is None else Path(task_path).expanduser())
        settings, longest = checkpoint.settings, checkpoint.config.max_tokens
        if max_seq_len and max_seq_len > longest:
            raise UIEError(f"max_seq_len is {max_seq_len}, but this model has positions for only {longest} tokens.")
        self.language: Language = language or settings.language or official.language_of(model)
        self.decoding = _decoding(decoding, settings)
        # They were fitted to the network's probabilities. A graph has a weight for each label in their place.
        self._saved_thresholds = settings.thresholds if position_prob is None and self.decoding == "local" else {}
        self._other_threshold = DEFAULT_THRESHOLD if position_prob is None else float(position_prob)

        engine = Engine(find_engine(checkpoint, precision), hardware)
        windowing = Windowing(
            max_seq_len or min(settings.max_seq_len, longest),
            reach or 0,
            split_sentence,
            needs_parent=settings.architecture != "prompt",
            habit=None if max_seq_len or reach else settings.habit,
            only_classifies=settings.schema is not None and all(root.options for root in settings.schema.roots),
        )
        batching = Batching(_GPU_BATCH_TOKENS if engine.on_gpu else _CPU_BATCH_TOKENS, batch_size)
        self.tokenizer, self.windowing = checkpoint.vocabulary.tokenizer(), windowing
        self.architecture = architecture_of(checkpoint, engine, self.tokenizer, windowing, batching, self.language)
        learnt = Windowing(min(settings.max_seq_len, longest), split_sentence=split_sentence, habit=settings.habit)
        self.divider = Divider(self.tokenizer, learnt)
        if self.decoding == "graph" and settings.schema and settings.graph:
            self.architecture = GraphArchitecture(self.architecture, settings.schema, settings.graph, self.divider)
        self._chunk_characters = _CHUNK_BATCHES * batching.tokens
        self.settings, self.schema = settings, settings.schema
        if parsed:
            self.set_schema(parsed)

    def set_schema(self, schema: Any) -> None:
        """Change the default schema. Calls that have begun keep theirs."""
        self.schema = self._checked(schema)

    def __call__(self, texts: str | Iterable[str], schema: Any = None) -> list[Result]:
        """One result for each text. A single text gives a list of one."""
        return list(self.stream(texts, schema))

    def stream(self, texts: str | Iterable[str], schema: Any = None) -> Iterator[Result]:
        """The results in order, reading only a bounded number of texts ahead."""
        return (extraction.to_result() for extraction in self.extractions(texts, schema))

    def extractions(self, texts: str | Iterable[str], schema: Any = None, floor: float = 1.0) -> Iterator[Extraction]:
        """Like `stream`, but with every question that was asked, and with candidates down to `floor`."""
        chosen = self.schema if schema is None else self._checked(schema)
        if chosen is None:
            raise SchemaError('This model has no schema of its own. Give one, such as schema=["时间", "地点"].')
        if isinstance(texts, bytes | Mapping) or not isinstance(texts, Iterable):
            raise UIEError(f"Give a text or a list of texts, not {shorten(texts)}.")
        chunks = _chunks([texts] if isinstance(texts, str) else texts, self._chunk_characters)
        model = self.answering(chosen)
        return (found for chunk in chunks for found in walk(model, chunk, chosen, self.threshold, floor))

    def answering(self, schema: Schema) -> Architecture:
        """The model, behind the schema's rules if it has any."""
        return RuledArchitecture(self.architecture, self.tokenizer) if schema.has_rules else self.architecture

    def threshold(self, path: tuple[Node, ...]) -> float:
        """The threshold of the question at this path of a schema."""
        if (rule := path[-1].rule) and rule.threshold is not None:
            return rule.threshold
        if not self._saved_thresholds:
            return self._other_threshold
        return self._saved_thresholds.get(tuple(node.label for node in path), self._other_threshold)

    def with_thresholds(self, thresholds: Mapping[LabelPath, float]) -> "UIE":
        """The same loaded model, with these thresholds and 0.5 for every other label."""
        other = copy.copy(self)
        other._saved_thresholds, other._other_threshold = dict(thresholds), DEFAULT_THRESHOLD
        return other

    def _checked(self, schema: Any) -> Schema:
        parsed = Schema.of(schema)
        self.architecture.check(parsed)
        return parsed


def _decoding(asked: str | None, settings: Settings) -> str:
    if asked == "graph" and not settings.graph:
        raise UIEError(
            'decoding is "graph", but this model has no learnt graph. Fine-tuning learns one for a joint model or a '
            'tagger whose schema has relations or roles. Leave decoding out, or give "local".'
        )
    return asked or ("graph" if settings.graph and settings.graph.is_default else "local")


def _check_count(name: str, value: object, least: int) -> None:
    if value is not None and (not isinstance(value, Integral) or int(value) < least):
        raise UIEError(f"{name} is {shorten(value)}, but must be a whole number of at least {least}.")


def _chunks(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UIEError(f"The text at index {number} is {shorten(text)}, not a string.")
        if len(text) > MAX_TEXT_LENGTH:
            raise UIEError(
                f"The text at index {number} has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. "
                "Split it into several texts."
            )
        chunk.append(text)
        size += len(text)
        if len(chunk) == _CHUNK_TEXTS or size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
