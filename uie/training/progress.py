"""How far a run has come, and the file that it resumes from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from uie.core.errors import UIEError
from uie.core.files import replacing_file

Row = dict[str, Any]  # a line of the metrics log
Tensors = dict[str, np.ndarray]


@dataclass
class Best:
    step: int
    score: float
    table: str  # its dev scores, for the model card
    fingerprint: str


@dataclass
class Progress:
    plan: dict[str, Any]
    step: int = 0
    stopped_early: bool = False
    best: Best | None = None
    rows: list[Row] = field(default_factory=list)
    unlogged: list[tuple[float, float]] = field(default_factory=list)  # the losses and norms since the last row

    @property
    def scores(self) -> dict[int, float]:
        """The dev score by step. That at step 0 is the starting model's."""
        return {row["step"]: row["dev_f1"] for row in self.rows if "dev_f1" in row}


def write_state(path: Path, progress: Progress, tensors: Tensors) -> None:
    """One .npy record after another, the first of them JSON. An .npz takes twice as long to write."""
    with replacing_file(path) as staged, staged.open("wb") as file:
        header = json.dumps({"progress": asdict(progress), "tensors": list(tensors)}).encode()
        for array in (np.frombuffer(header, np.uint8), *tensors.values()):
            np.save(file, array)


def read_state(path: Path) -> tuple[Progress, Tensors]:
    with path.open("rb") as file, reading_state(path):
        header = json.loads(np.load(file).tobytes())
        tensors = {name: np.load(file) for name in header["tensors"]}
        stored = header["progress"]
        return Progress(**stored | {"best": stored["best"] and Best(**stored["best"])}), tensors


@contextmanager
def reading_state(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception:  # NumPy parses each header as Python, and Paddle asserts that a shape fits
        raise UIEError(f"{path} is damaged. Restore it from a copy, or use --overwrite in place of --resume.") from None
