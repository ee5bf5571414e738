"""Scoring a model's folder on the dev set, through the predictor that users call."""

from dataclasses import dataclass
from pathlib import Path

from uie.checkpoints.settings import LabelPath
from uie.evaluation.evaluate import Evaluation, evaluate
from uie.evaluation.thresholds import fit_thresholds
from uie.prediction.api import UIE
from uie.training.data import TrainingData
from uie.training.graph_fitting import GraphFit, fit_graph


@dataclass(frozen=True)
class DevScorer:
    data: TrainingData
    device: str | None
    batch_size: int | None

    def score(self, folder: Path) -> Evaluation:
        """End to end where the dev set has documents, and otherwise per prompt."""
        dev, schema = self.data.dev, self.data.scored_schema
        return evaluate(
            self._load(folder), documents=dev.documents, samples=dev.samples, schema=schema, match=self.data.match
        )

    def thresholds(self, folder: Path) -> dict[LabelPath, float]:
        documents, schema = self.data.dev.documents, self.data.scored_schema
        return fit_thresholds(self._load(folder), documents, schema, self.data.match) if documents and schema else {}

    def add_graph(self, folder: Path) -> GraphFit | None:
        data = self.data
        return fit_graph(
            folder,
            data.train.documents or [],
            data.dev.documents or [],
            scored=data.scored_schema,
            match=data.match,
            device=self.device,
            batch_size=self.batch_size,
        )

    def _load(self, folder: Path) -> UIE:
        return UIE(task_path=folder, decoding="local", device=self.device, batch_size=self.batch_size)
