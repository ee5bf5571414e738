"""The leading process's work between steps: logging, scoring, and saving the best model and the state."""

import logging
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from uie.core.errors import UIEError
from uie.evaluation.evaluate import Evaluation
from uie.evaluation.facts import KINDS
from uie.training.card import Card
from uie.training.metrics import append_row, write_rows
from uie.training.options import TrainingOptions
from uie.training.plan import Plan, Step
from uie.training.progress import Best, Progress, write_state
from uie.training.run_folder import RunFolder
from uie.training.scoring import DevScorer
from uie.training.snapshots import complete_snapshot, take_snapshot
from uie.training.stepping import Outcome, Stepper

log = logging.getLogger(__name__)

_LOGGING_STEPS = 10
_MOST_UNSAVED_SECONDS = 600


@dataclass
class Supervisor:
    options: TrainingOptions
    folder: RunFolder
    plan: Plan
    progress: Progress
    stepper: Stepper
    scorer: DevScorer
    card: Card
    _saved_at: float = field(default_factory=time.monotonic)

    def begin(self) -> None:
        """Score the starting model or, for a resumed run, put the files back as they were when it was saved."""
        write_rows(self.folder.metrics, self.progress.rows)
        best, model_folder = self.progress.best, self.folder.model
        if self.progress.step == 0:
            with model_folder.staging() as staged:
                take_snapshot(staged, self.stepper.learner)
                self._score(staged)
        elif best and best.step == self.progress.step:  # the run may have ended between the two saves
            with model_folder.staging() as staged:
                complete_snapshot(staged, take_snapshot(staged, self.stepper.learner))
                self._install(staged)
        elif best and best.fingerprint != model_folder.fingerprint():
            raise UIEError(
                f"{model_folder.path} no longer holds this run's best model, that of step {best.step}. "
                "Restore it, or use --overwrite in place of --resume to start again."
            )

    def after(self, step: Step, outcome: Outcome) -> None:
        self.progress.step = step.number
        self.progress.unlogged.append(outcome)
        if step.number % (self.options.logging_steps or _LOGGING_STEPS) == 0 or step.number == self.plan.steps:
            self._log_loss(step)
        if self.plan.scores_at(step.number):
            self._score_and_save()
        elif self._is_time_to_save(step.number):
            self.save_state()

    def finish(self) -> None:
        best, folder = self.progress.best, self.folder.model.path
        assert best is not None
        thresholds = self.scorer.thresholds(folder)
        replace(self.stepper.learner.model.settings, thresholds=thresholds).write(folder)
        graph_fit = self.scorer.add_graph(folder)
        self.card.write(folder, self.progress, thresholds, graph_fit and graph_fit.summary())
        where = f"at step {best.step} of {self.plan.steps}"
        log.info("The best dev %s is %.4f, %s.\n\n%s\n", self.scorer.data.measure, best.score, where, best.table)
        if thresholds and not (graph_fit and graph_fit.graph.is_default):  # a graph does not use them
            log.info("Fitted thresholds: %s.", ", ".join(f"{' > '.join(at)} {it:.2f}" for at, it in thresholds.items()))
        if graph_fit:
            log.info(graph_fit.summary())
        if best.score < self.progress.scores[0]:
            log.warning("The starting model scored more, %.4f. Try a lower --learning_rate.", self.progress.scores[0])
        elif best.score == 0:
            log.warning(
                "The model finds nothing yet. New heads need some hundred steps, and this run took %d: try more "
                "--num_epochs or texts, a higher --learning_rate, or a --model that already extracts.",
                self.progress.step,
            )

    def _log_loss(self, step: Step) -> None:
        loss, norm = np.mean(self.progress.unlogged, axis=0).tolist()
        self.progress.unlogged.clear()
        self._record(loss=loss, gradient_norm=norm, learning_rate=step.rate_factor * self.plan.recipe.encoder_rate)
        if self.options.logging_steps or self.options.disable_tqdm:
            log.info("%s: loss %.4f", self._position(), loss)

    def _score_and_save(self) -> None:
        """The state is saved before the model: a resumed run can then put in a best model that is missing."""
        progress = self.progress
        with self.folder.model.staging() as staged:
            model = take_snapshot(staged, self.stepper.learner)
            evaluation = self._score(staged)
            # A tie goes to the later model, which has seen more.
            is_best = progress.best is None or evaluation.overall >= progress.best.score
            if is_best:
                table = evaluation.table(per_label=True)
                progress.best = Best(progress.step, evaluation.overall, table, complete_snapshot(staged, model))
            progress.stopped_early = progress.step < self.plan.steps and self.plan.is_out_of_patience(progress.scores)
            self.save_state()
            if is_best:
                self._install(staged)
        if progress.stopped_early:
            log.info("Stopping early: the last %d scorings brought no gain.", self.plan.patience)

    def _score(self, staged: Path) -> Evaluation:
        evaluation = self.scorer.score(staged)
        kinds = {kind: evaluation.scores[kind].f1 for kind in KINDS if evaluation.scores[kind].gold}
        self._record(dev_f1=evaluation.overall, **{f"dev_{kind}_f1": score for kind, score in kinds.items()})
        listed = ", ".join(f"{kind} {score:.4f}" for kind, score in kinds.items())
        log.info("%s: dev %s %.4f (%s)", self._position(), self.scorer.data.measure, evaluation.overall, listed)
        return evaluation

    def _install(self, staged: Path) -> None:
        self.card.write(staged, self.progress)
        self.folder.model.install(staged)

    def _is_time_to_save(self, step: int) -> bool:
        intervals = (self.plan.steps_per_epoch, self.options.save_steps or self.plan.steps_per_epoch)
        return (
            any(step % steps == 0 for steps in intervals) or time.monotonic() - self._saved_at > _MOST_UNSAVED_SECONDS
        )

    def save_state(self) -> None:
        write_state(self.folder.state, self.progress, self.stepper.optimizer.state())
        self._saved_at = time.monotonic()

    def _record(self, **values: float) -> None:
        row = {"step": self.progress.step, "epoch": round(self.progress.step / self.plan.steps_per_epoch, 3), **values}
        self.progress.rows.append(row)
        append_row(self.folder.metrics, row)

    def _position(self) -> str:
        step = self.progress.step
        return f"Step {step}, epoch {step / self.plan.steps_per_epoch:.3g}" if step else "Before training"
