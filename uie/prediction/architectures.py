"""Which code answers for which kind of checkpoint."""

from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.prompts import Language
from uie.core.tokens import Tokenizer
from uie.core.windows import Windowing
from uie.engine.session import Engine
from uie.prediction.interface import Architecture, Batching
from uie.prediction.joint import JointArchitecture
from uie.prediction.prompt import PromptArchitecture
from uie.prediction.tags import TagArchitecture


def architecture_of(
    checkpoint: Checkpoint,
    engine: Engine,
    tokenizer: Tokenizer,
    windowing: Windowing,
    batching: Batching,
    language: Language,
) -> Architecture:
    parts = engine, tokenizer, windowing, batching
    if checkpoint.settings.architecture == "prompt":
        return PromptArchitecture(*parts, language)
    if isinstance(checkpoint.config, TaggerConfig) and checkpoint.config.head == "tags":
        return TagArchitecture(*parts, checkpoint.settings)
    return JointArchitecture(*parts, checkpoint.settings)
