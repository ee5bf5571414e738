"""The one training loop, for every architecture."""

import logging
from collections import deque
from statistics import fmean

from tqdm.contrib.logging import tqdm_logging_redirect

from uie.training.interrupts import deferred_interrupts
from uie.training.plan import Plan
from uie.training.progress import Progress
from uie.training.stepping import Stepper
from uie.training.supervisor import Supervisor


def train(stepper: Stepper, plan: Plan, progress: Progress, supervisor: Supervisor | None, show_bar: bool) -> None:
    """Take the steps that are left. Only the leading process has a supervisor, which advances `progress`."""
    if progress.stopped_early:
        return
    losses: deque[float] = deque(maxlen=20)
    shown = tqdm_logging_redirect(
        total=plan.steps,
        initial=progress.step,
        unit="step",
        dynamic_ncols=True,
        mininterval=1,
        disable=not show_bar,
        loggers=[log for log in [logging.getLogger("uie")] if log.handlers],
    )
    with shown as bar, deferred_interrupts() as interrupts:
        for step in plan.steps_after(progress.step, stepper.learner.lengths):
            outcome = stepper.take(step)
            losses.append(outcome.loss)
            epoch = (step.number - 1) // plan.steps_per_epoch + 1
            bar.set_postfix(epoch=epoch, loss=f"{fmean(losses):.4f}", refresh=False)
            bar.update()
            if supervisor:
                supervisor.after(step, outcome)
            if interrupts.count:
                if supervisor:
                    supervisor.save_state()
                raise KeyboardInterrupt
            if plan.scores_at(step.number) and stepper.team.total(progress.stopped_early):
                break
