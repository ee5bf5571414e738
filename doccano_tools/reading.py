"""From an annotation export, in any format, to documents."""

from dataclasses import dataclass
from pathlib import Path

from doccano_tools.building import build_document
from doccano_tools.drift import without_drifted
from doccano_tools.empties import settle_empties
from doccano_tools.formats.context import Context
from doccano_tools.formats.detection import read_records
from doccano_tools.formats.label_names import LabelNames
from doccano_tools.limits import MAX_SPAN_CHARACTERS, require_few_enough, require_short_enough
from doccano_tools.log import BadRecord, Log, Problem, skipped_notes
from doccano_tools.merging import Disagreement, Version, merge_versions
from doccano_tools.offsets import to_code_points
from doccano_tools.options import ReadOptions
from doccano_tools.records import Place, Record
from doccano_tools.sources import CLASS_FILE, Source, read_sources
from uie.core.document import Document
from uie.core.errors import DataError, shorten

__all__ = ["DEFAULT_OPTIONS", "Export", "ReadOptions", "parse_export", "read_export"]

DEFAULT_OPTIONS = ReadOptions()
_DISAGREEMENTS_SHOWN = 5
_TEXTS_TO_JUDGE_CLASSES = 20


@dataclass(frozen=True, slots=True)
class Export:
    documents: list[Document]  # one for each distinct text
    places: list[Place]  # where each document stands in the file
    has_offsets: bool  # False where spans were found by searching for their text
    is_converted: bool  # whether it is a document file of the converter's
    remarks: list[str]
    disagreements: list[Disagreement]
    skipped: list[Problem]

    @property
    def notes(self) -> list[str]:
        """Everything to tell the user."""
        notes = [*skipped_notes(self.skipped), *self.remarks]
        if self.disagreements:
            shown = "".join(f"\n  {one}." for one in self.disagreements[:_DISAGREEMENTS_SHOWN])
            notes.append(f"Texts whose copies disagree: {len(self.disagreements):,}. `uie check` lists them.{shown}")
        return notes


def read_export(path: Path | str, options: ReadOptions = DEFAULT_OPTIONS) -> Export:
    return parse_export(Path(path), read_sources(Path(path), options.encoding), options)


def parse_export(path: Path, sources: list[Source], options: ReadOptions) -> Export:
    log = Log()
    records = to_code_points(_within_limits(_records(path, sources, options, log), log), options, log)
    if not options.allow_cut_words:
        records = without_drifted(records, log)
    versions = []
    for record in records:
        with log.record(record.place, record.text):
            versions.append(Version(record, build_document(record, options.separator, log)))
    is_converted = bool(versions) and all(version.record.origin.empties == "kept" for version in versions)
    is_labelled = is_converted or any(not version.document.is_empty for version in versions)
    log.settle_problems(options.skip_invalid, any_good=is_labelled)
    if not is_labelled:
        found = "no annotations" if versions or log.counts() else "no records"
        raise DataError(" ".join([f"{path} holds {found}.", *log.counts(), "Label some texts, and export again."]))

    # A text whose labelled copy was skipped must not live on as somebody's empty one.
    skipped_texts = {problem.text for problem in log.problems}
    versions = [one for one in versions if not (one.document.is_empty and one.document.text in skipped_texts)]
    _require_classes_to_repeat(path, [version.document for version in versions])
    merged, disagreements = merge_versions(versions)
    if len(merged) < len(versions):
        log.remark(f"{len(versions):,} records were merged into {len(merged):,} distinct texts.")
    merged = settle_empties(merged, options.empty, log)
    return Export(
        [version.document for version in merged],
        [version.record.place for version in merged],
        all(version.record.origin.has_offsets for version in versions),
        is_converted,
        log.notes(),
        disagreements,
        log.problems,
    )


def _records(path: Path, sources: list[Source], options: ReadOptions, log: Log) -> list[Record]:
    packed = next((source for source in sources if source.name.endswith(f"/{CLASS_FILE}")), None)
    context = Context(options, log, LabelNames(path, packed, options))
    files = [read_records(source, context) for source in sources if source is not packed]
    records = [record for file in files for record in file]
    if len(files) > 1 and all(record.position is not None for record in records):
        # Annotators' files may hold different texts, and only the project's order shows how far the work got.
        records.sort(key=lambda record: record.position or 0)
    return records


def _within_limits(records: list[Record], log: Log) -> list[Record]:
    kept = []
    for record in records:
        annotations = len(record.spans) + len(record.relations) + len(record.choices)
        with log.record(record.place, record.text):
            require_short_enough(record.text)
            require_few_enough(annotations)
            if sum(max(0, min(span.end - span.start, len(record.text))) for span in record.spans) > MAX_SPAN_CHARACTERS:
                raise BadRecord(f"its spans together pass the limit of {MAX_SPAN_CHARACTERS:,} characters", "Split it.")
            if record.text.strip():
                kept.append(record)
            elif annotations:
                raise BadRecord("it has labels, but its text is blank")
            else:
                log.tally("Records with a blank text, left out", record.place)
    return kept


def _require_classes_to_repeat(path: Path, documents: list[Document]) -> None:
    """Translations and summaries are exported in the shape of classes, and so are swapped columns."""
    # Before merging, which would vote away all but one class of each text.
    pairs = ((one.text, choice.option) for one in documents for choice in one.choices if choice.subject is None)
    options = [option for _, option in dict.fromkeys(pairs)]
    sentences = sum(len(option) > 12 for option in set(options))
    if (
        len(options) >= _TEXTS_TO_JUDGE_CLASSES
        and len(set(options)) > 0.9 * len(options)
        and 2 * sentences > len(options)
    ):
        raise DataError(
            f"In {path} nearly every text has a class of its own, such as {shorten(options[0])}. It looks like a "
            "sequence-to-sequence export, or a table whose text and class columns are swapped. Give texts with classes."
        )
