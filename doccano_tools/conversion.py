"""From an annotation export to a folder of training, dev and test files."""

import gc
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from doccano_tools.converted import SCHEMA_FILE, write_folder
from doccano_tools.formats.document_file import document_lines
from doccano_tools.formats.sample_file import sample_lines
from doccano_tools.inference import infer_language, infer_schema
from doccano_tools.limits import MAX_SAMPLE_CHARACTERS
from doccano_tools.reading import ReadOptions, read_export
from doccano_tools.sampling import ALL_NEGATIVES, Sampling
from doccano_tools.splitting import SPLITS, check_shares, split_documents
from uie.core.document import Document
from uie.core.errors import DataError
from uie.core.prompts import Language
from uie.core.samples import Sample
from uie.core.schema import Schema


@dataclass(frozen=True, slots=True)
class ConvertOptions:
    task_type: Literal["ext", "cls"] | None = None  # None takes all that the export holds
    negative_ratio: int = 5
    splits: Sequence[float] = (0.8, 0.1, 0.1)
    options: Sequence[str] | None = None
    prompt_prefix: str | None = None
    language: Language | None = None
    shuffle: bool = True
    seed: int = 1000
    overwrite: bool = False


@dataclass(frozen=True, slots=True)
class Conversion:
    documents: dict[str, list[Document]]  # by split
    samples: Counter[tuple[str, bool]]  # by split, and whether they are negatives
    schema: Schema
    language: Language
    notes: list[str]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Conversion makes millions of small objects and no cycles, so looking for cycles only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def convert(path: Path, folder: Path, reading: ReadOptions, settings: ConvertOptions) -> Conversion:
    check_shares(settings.splits)
    export = read_export(path, reading)
    notes = export.notes
    documents = _for_task(export.documents, settings.task_type, notes)
    language = settings.language or infer_language(documents)
    schema = infer_schema(documents, language, settings.prompt_prefix, settings.options)
    splits = split_documents(documents, settings.splits, settings.shuffle, settings.seed)
    for name, share in zip(SPLITS, settings.splits, strict=False):
        if share and all(document.is_empty for document in splits[name]):
            notes.append(f"There are too few labelled texts to give the {name} files one. Label more.")

    samples: Counter[tuple[str, bool]] = Counter()
    files: dict[str, Iterable[str]] = {}
    characters = 0
    for name, part in splits.items():
        ratio = settings.negative_ratio if name == "train" else ALL_NEGATIVES
        sampling = Sampling(part, schema, language, ratio, settings.seed)
        characters += sampling.characters
        files[f"{name}.txt"] = sample_lines(_counted(sampling, name, samples))
        files[f"{name}.jsonl"] = document_lines(part, export.has_offsets)
    files[SCHEMA_FILE] = [json.dumps(schema.to_json(), ensure_ascii=False, indent=2) + "\n"]
    if characters > MAX_SAMPLE_CHARACTERS:
        raise DataError(
            f"The samples would pass the limit of {MAX_SAMPLE_CHARACTERS:,} characters, since each repeats its text. "
            "Split the long texts, or give the export itself to `uie finetune`."
        )
    write_folder(folder, files, language, filter(None, (path, reading.label_file)), settings.overwrite)
    return Conversion(splits, samples, schema, language, notes)


def _counted(samples: Iterable[Sample], split: str, counts: Counter[tuple[str, bool]]) -> Iterator[Sample]:
    for sample in samples:
        counts[split, sample.is_negative] += 1
        yield sample


def _for_task(documents: list[Document], task_type: str | None, notes: list[str]) -> list[Document]:
    if task_type is None:
        return documents
    wanted, unwanted = ("spans", "classes of texts") if task_type == "ext" else ("classes of texts", "spans")
    kept = [_part_for(document, task_type) for document in documents]
    if all(document.is_empty for document in kept):
        raise DataError(f"--task_type {task_type} asks for {wanted}, but the file has only {unwanted}. Leave it out.")
    if kept != documents:
        notes.append(f"--task_type {task_type} left out the file's {unwanted}. Without it, both are converted.")
    return kept


def _part_for(document: Document, task_type: str) -> Document:
    if task_type == "ext":
        return replace(document, choices=tuple(choice for choice in document.choices if choice.subject))
    return Document(document.text, choices=tuple(choice for choice in document.choices if not choice.subject))
