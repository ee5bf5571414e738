"""A fine-tuning run, from the user's files to the best model. Quick checks come before downloads and Paddle."""

import errno
import logging
from collections.abc import Callable
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from uie.core.errors import UIEError
from uie.training.data import TrainingData
from uie.training.identity import identify
from uie.training.inspection import report_doubts, require_usable
from uie.training.launch import Launch
from uie.training.options import TrainingOptions
from uie.training.rehearsal import with_rehearsal
from uie.training.run_folder import RunFolder
from uie.training.start import open_start

log = logging.getLogger(__name__)


def finetune(options: TrainingOptions, load: Callable[[TrainingOptions], TrainingData] = TrainingData.load) -> Path:
    """Returns the folder of the best model. `load` is called once the run's folder is held."""
    folder, launch = RunFolder.of(options), Launch.find()
    with folder.claimed(options) if launch.leads else nullcontext(), TemporaryDirectory() as scratch:
        try:
            _finetune(options, load(options), folder, launch, Path(scratch))
        except KeyboardInterrupt:
            if folder.state.exists():
                log.info("To go on from the last save, run the same command with --resume.")
            raise
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise UIEError(
                f"The disk is full. What {folder.path} held is unharmed: free some space, and add --resume."
            ) from None
    return folder.model.path


def _finetune(options: TrainingOptions, data: TrainingData, folder: RunFolder, launch: Launch, scratch: Path) -> None:
    require_usable(data, options)
    require_paddle(options.device)
    start = open_start(options, data, scratch)
    identity = identify(options, data, start, launch.processes)
    record = folder.resumed_record(identity) if options.resume else None
    if record and record.finished:
        log.info("The run in %s has already finished.", folder.path)
        folder.state.unlink(missing_ok=True)  # which a kill at the very end leaves
        return
    resumes = record is not None and folder.state.exists()
    if options.resume and not resumes:
        log.info("Nothing is saved in %s yet, so the run starts afresh.", folder.path)
    report_doubts(data, options, start.vocabulary)
    if options.keep_schema:
        data = with_rehearsal(data, options.keep_schema, start, options.prediction_device, options.seed)

    from uie.training.run import Run

    run = Run(options, data, start, launch, resumes)
    if not launch.leads:
        run.follow()
        return
    if not resumes:
        folder.begin(identity)
    run.lead()
    folder.finish(identity)


def require_paddle(device: str | None) -> None:
    """Fail before a download. The import takes seconds, so it is done now only where it may fail."""
    if device == "gpu" or not (find_spec("paddle") and find_spec("paddlenlp")):
        from uie.models.runtime import select_device

        select_device(device)
