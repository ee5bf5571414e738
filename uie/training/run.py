"""The part of a run that needs Paddle: from the starting model to the best one."""

import logging
from dataclasses import asdict

from uie.checkpoints.checkpoint import Checkpoint, Model
from uie.checkpoints.settings import Settings
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.errors import UIEError
from uie.models.runtime import seed_everything, select_device
from uie.training.card import Card
from uie.training.data import TrainingData, texts_of
from uie.training.joint import JointLearner
from uie.training.launch import Launch
from uie.training.learner import Learner
from uie.training.loop import train
from uie.training.metrics import draw_curves
from uie.training.options import TrainingOptions
from uie.training.plan import Plan
from uie.training.progress import Progress, Tensors, read_state, reading_state
from uie.training.prompt import PromptLearner
from uie.training.recipe import Recipe
from uie.training.run_folder import RunFolder
from uie.training.scoring import DevScorer
from uie.training.start import habit_after, load_start
from uie.training.stepping import Stepper
from uie.training.supervisor import Supervisor
from uie.training.tags import TagLearner

log = logging.getLogger(__name__)


class Run:
    """Making one writes nothing, so an earlier run outlives any error in this one's settings."""

    def __init__(
        self, options: TrainingOptions, data: TrainingData, start: Checkpoint, launch: Launch, resumes: bool
    ) -> None:
        device = select_device(options.device)
        seed_everything(options.seed)
        learner = _learner(load_start(start, options), options, data)
        # Heads that read another layer than they learnt on are as good as new.
        new_heads = learner.new_heads or learner.model.config.layers < start.config.layers
        recipe = Recipe.choose(options, learner.model.config, new_heads, data.texts)
        dev_share = len(texts_of(data.dev)) / data.texts
        self._plan = plan = Plan.make(options, recipe, len(learner.lengths), dev_share, launch.processes)
        self._folder = folder = RunFolder.of(options)
        # Read before the processes meet, since the leader may then replace it.
        self._progress, tensors = self._saved() if resumes else (Progress(asdict(plan)), {})
        self._stepper = stepper = Stepper(learner, plan, options, launch, device)
        if resumes:
            with reading_state(folder.state):
                stepper.optimizer.restore(tensors)
        hardware = f"{launch.processes} x {device.upper()} in {'bfloat16' if stepper.bfloat16 else 'float32'}"
        log.info(
            "Training on %s: %d texts, %d examples, %d epochs of %d steps, learning rate %.2g.",
            *(hardware, data.texts, len(learner.lengths), recipe.epochs, plan.steps_per_epoch, recipe.encoder_rate),
        )
        scorer = DevScorer(data, options.prediction_device, options.eval_batch_size)
        card = Card(options, data, learner.model, plan, hardware)
        self._supervisor = Supervisor(options, folder, plan, self._progress, stepper, scorer, card)
        self._show_bar = not options.disable_tqdm

    def lead(self) -> None:
        self._supervisor.begin()
        try:
            train(self._stepper, self._plan, self._progress, self._supervisor, self._show_bar)
            self._supervisor.finish()
        finally:
            draw_curves(self._folder.curves, self._progress.rows)

    def follow(self) -> None:
        train(self._stepper, self._plan, self._progress, None, show_bar=False)

    def _saved(self) -> tuple[Progress, Tensors]:
        progress, tensors = read_state(self._folder.state)
        if progress.plan != asdict(self._plan):
            raise UIEError(
                f"The run in {self._folder.path} was started by a release with other defaults. "
                "Resume it with that release, or use --overwrite in place of --resume to start again."
            )
        log.info("Resuming after step %d of %d.", progress.step, self._plan.steps)
        return progress, tensors


def _learner(start: Model, options: TrainingOptions, data: TrainingData) -> Learner:
    max_seq_len = options.max_seq_len or min(start.settings.max_seq_len, start.config.max_tokens)
    habit = habit_after(start, options.arch, texts_of(data.train))
    settings = Settings(
        options.arch, data.language, data.schema, max_seq_len, habit, model_labelled=data.model_labelled
    )
    if options.arch == "prompt":
        return PromptLearner(start, settings, data.samples(options.seed))
    if isinstance(start.config, TaggerConfig) and start.config.head == "tags":
        return TagLearner(start, settings, data.documents())
    return JointLearner(start, settings, data.documents(), options.parent_layers)
