"""Names for numeric labels, from doccano's label export or from a list with one name a line."""

from functools import cached_property
from pathlib import Path

from doccano_tools.formats.fields import integer, string
from doccano_tools.formats.json_rows import is_json, read_rows
from doccano_tools.log import BadRecord, Log
from doccano_tools.options import ReadOptions
from doccano_tools.sources import CLASS_FILE, Source, read_source
from uie.core.errors import DataError


class LabelNames:
    def __init__(self, path: Path, packed: Source | None, options: ReadOptions) -> None:
        """`packed` is the class list of a zip that has one."""
        self._path = path
        self._packed = packed
        self._options = options

    @cached_property
    def _source(self) -> Source | None:
        if self._options.label_file:
            return read_source(self._options.label_file, self._options.encoding)
        beside = self._path.with_name(CLASS_FILE)
        return self._packed or (read_source(beside, self._options.encoding) if beside.is_file() else None)

    @cached_property
    def _names(self) -> dict[int, str]:
        if self._source is None:
            raise self._unnamed(
                f"Put the classes, one a line, beside it as {CLASS_FILE}, or give them with --label_file."
            )
        if not self.are_ids:
            return dict(enumerate(line.strip() for _, line in self._source.filled_lines()))
        log, names = Log(), {}
        for place, row in read_rows(self._source, log):
            with log.record(place):
                names[integer(row, "id")] = string(row, "text")
        if log.problems:
            place, fault, *_ = log.problems[0]
            raise DataError(f'{place}: {fault}. A label file lists each label as {{"id": 1, "text": "name"}}.')
        return names

    @property
    def are_given(self) -> bool:
        return self._source is not None

    def project_name(self, number: int) -> str:
        """For doccano's database ids, which a plain list would misname."""
        if not self.are_ids:
            raise self._unnamed(
                "Give the project's label file (in doccano: Labels, Actions, Export) with --label_file."
            )
        return self.name(number)

    @cached_property
    def are_ids(self) -> bool:
        return self._source is not None and is_json(self._source)

    def _unnamed(self, remedy: str) -> DataError:
        return DataError(f"The labels of {self._path} are numeric ids, and their names are not in the file. {remedy}")

    def name(self, number: int) -> str:
        if number not in self._names:
            raise BadRecord(
                f"the label id {number} is not in {self._source and self._source.name}",
                "Give the label file of the project that this export is from.",
            )
        return self._names[number]
