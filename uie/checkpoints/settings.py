"""`uie.json`: what a checkpoint knows beyond PaddleNLP's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from uie.checkpoints import learnt_graph
from uie.checkpoints.learnt_graph import LearntGraph
from uie.core.errors import ModelError, UIEError
from uie.core.files import read_json_object, write_json
from uie.core.labels import LabelTable
from uie.core.names import ARCHITECTURES
from uie.core.prompts import Language, parse_language
from uie.core.schema import Schema
from uie.core.windows import Habit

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
        if stored.get("format") != FORMAT or stored.get("architecture") not in ARCHITECTURES:
            raise ModelError(
                f"{path} has the format {stored.get('format')!r} and the architecture {stored.get('architecture')!r}, "
                "which this release does not read. Upgrade it."
            )
        graph = stored.get("graph")
        if isinstance(graph, dict) and graph.get("format") != learnt_graph.FORMAT:
            raise ModelError(
                f"{path} has a graph of the format {graph.get('format')!r}, which this release does not read. "
                "Upgrade it."
            )
        try:
            return cls(
                architecture=stored["architecture"],
                language=parse_language(stored["language"]) if stored["language"] else None,
                schema=Schema.parse(stored["schema"]) if stored["schema"] else None,
                max_seq_len=int(stored["max_seq_len"]),
                habit=stored["habit"] and Habit(int(stored["habit"]["tokens"]), stored["habit"]["single_sentences"]),
                thresholds={tuple(entry["path"]): float(entry["threshold"]) for entry in stored["thresholds"]},
                parent_layers=int(stored["parent_layers"]),
                overlapping=frozenset(map(tuple, stored["overlapping"])),
                multi_label=frozenset(stored["multi_label"]),
                graph=None if graph is None else LearntGraph.parse(graph),
            )
        except (UIEError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path} is damaged ({error!r}). Restore the file from a copy.") from None

    def write(self, folder: Path) -> None:
        stored = {
            "format": FORMAT,
            "architecture": self.architecture,
            "language": self.language,
            "schema": self.schema and self.schema.to_json(),
            "max_seq_len": self.max_seq_len,
            "habit": self.habit and self.habit._asdict(),
            "thresholds": [{"path": path, "threshold": value} for path, value in self.thresholds.items()],
            "parent_layers": self.parent_layers,
            "overlapping": sorted(self.overlapping),
            "multi_label": sorted(self.multi_label),
        }
        write_json(folder / SETTINGS, stored | ({"graph": self.graph.to_json()} if self.graph else {}))
