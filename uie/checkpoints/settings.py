"""`uie.json`: what a checkpoint knows beyond PaddleNLP's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from uie.checkpoints import learnt_graph
from uie.checkpoints.fields import Stored, blaming, one_of, require_format, share, strings, typed, whole
from uie.checkpoints.learnt_graph import LearntGraph
from uie.core.errors import ModelError, shorten
from uie.core.files import read_json_object, write_json
from uie.core.labels import LabelTable
from uie.core.names import ARCHITECTURES
from uie.core.prompts import LANGUAGES, Language
from uie.core.schema import Schema
from uie.core.windows import MIN_SEQ_LEN, Habit

SETTINGS = "uie.json"
FORMAT = 1

LabelPath = tuple[str, ...]  # the labels from the top of the schema down to one question


@dataclass(frozen=True)
class Settings:
    """The defaults are those of a folder that PaddleNLP saved."""

    architecture: str = "prompt"
    language: Language | None = None
    schema: Schema | None = None
    max_seq_len: int = 512
    habit: Habit | None = None  # None for heads that know long texts, as the official ones do
    thresholds: Mapping[LabelPath, float] = field(default_factory=dict)
    model_labelled: frozenset[LabelPath] = frozenset()  # learnt from another model alone, since nobody marked them
    # Not of a prompt model:
    parent_layers: int = 0
    overlapping: frozenset[tuple[str, ...]] = frozenset()  # sorted pairs of labels whose spans may overlap
    multi_label: frozenset[str] = frozenset()  # class labels that may have several options at once
    graph: LearntGraph | None = None

    def label_table(self) -> LabelTable:
        if self.schema is None:
            raise ModelError(
                f"The {SETTINGS} of this {self.architecture} model has no schema. Restore the file from a copy."
            )
        return LabelTable(self.schema)

    @classmethod
    def read(cls, folder: Path) -> "Settings":
        path = folder / SETTINGS
        if not path.is_file():
            return cls()
        stored = read_json_object(path)
        with blaming(path, "Restore the file from a copy."):
            require_format(stored, FORMAT, path)
            if typed(stored, "architecture", str) not in ARCHITECTURES:
                raise ModelError(
                    f"{path} has the architecture {shorten(stored['architecture'])}, which this release does not read. "
                    "Upgrade it."
                )
            if stored.get("graph") is not None:
                require_format(typed(stored, "graph", dict), learnt_graph.FORMAT, path)
            return cls._parse(stored)

    @classmethod
    def _parse(cls, stored: Stored) -> "Settings":
        habit, graph = stored["habit"], stored.get("graph")
        thresholds = typed(stored, "thresholds", list)
        return cls(
            architecture=stored["architecture"],
            language=None if stored["language"] is None else LANGUAGES[one_of(stored, "language", list(LANGUAGES))],
            schema=None if stored["schema"] is None else Schema.parse(stored["schema"]),
            max_seq_len=whole(stored, "max_seq_len", MIN_SEQ_LEN),
            habit=None if habit is None else Habit(whole(habit, "tokens", 0), typed(habit, "single_sentences", bool)),
            thresholds={strings(entry["path"], "a path"): share(entry, "threshold") for entry in thresholds},
            model_labelled=frozenset(strings(path, "a path") for path in stored.get("model_labelled", [])),
            parent_layers=whole(stored, "parent_layers", 0),
            overlapping=frozenset(strings(pair, "a pair") for pair in typed(stored, "overlapping", list)),
            multi_label=frozenset(strings(stored["multi_label"], "multi_label")),
            graph=None if graph is None else LearntGraph.parse(graph),
        )

    def write(self, folder: Path) -> None:
        stored = {
            "format": FORMAT,
            "architecture": self.architecture,
            "language": self.language,
            "schema": self.schema and self.schema.to_json(),
            "max_seq_len": self.max_seq_len,
            "habit": self.habit and self.habit._asdict(),
            "thresholds": [{"path": path, "threshold": value} for path, value in self.thresholds.items()],
            "model_labelled": sorted(self.model_labelled),
            "parent_layers": self.parent_layers,
            "overlapping": sorted(self.overlapping),
            "multi_label": sorted(self.multi_label),
        }
        write_json(folder / SETTINGS, stored | ({"graph": self.graph.to_json()} if self.graph else {}))
