"""From what the user typed to a folder. Nothing here falls back to another model."""

import os
import re
from pathlib import Path

from uie.checkpoints import baidu, official
from uie.core.errors import ModelError, suggestion
from uie.core.names import SOURCES

_RUN_FOLDER = re.compile(r"^(checkpoints?|outputs?)/|/(model_best|model_\d+|checkpoint-\d+)$")
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def locate(model: str | os.PathLike[str], source: str | None = None, paddlenlp_home: Path | None = None) -> Path:
    """The folder of an official model's name, a local path, or `owner/name` on Hugging Face."""
    if source not in (None, *SOURCES):
        raise ModelError(f"source is {source!r}, but must be one of {', '.join(SOURCES)}.")
    name = official.ALIASES.get(str(model), str(model))
    if isinstance(model, str) and name in official.MODELS:
        return _official(name, source, paddlenlp_home)
    path = Path(model).expanduser()
    if name and path.is_dir():
        return path
    if re.search(r"(^|/)(uie-x|pp-uie)", name, re.IGNORECASE):
        raise ModelError(
            f"{name} is not supported: UIE-X reads images of pages, and PP-UIE is a generative model. "
            f"The text models are {', '.join(official.MODELS)}."
        )
    # A slip in a local path must not be sent to the hub as a name.
    looks_local = path.parent.is_dir() or _RUN_FOLDER.search(name)
    if isinstance(model, str) and _REPOSITORY.fullmatch(name) and not looks_local:
        from uie.checkpoints import hub

        return hub.cached(name, None) or hub.download(name, None)
    raise ModelError(
        f"There is no model folder at {name!r}, and it is neither owner/name on Hugging Face nor one of "
        f"{', '.join(official.MODELS)}.{suggestion(name, official.MODELS)}"
    )


def _official(name: str, source: str | None, paddlenlp_home: Path | None) -> Path:
    from uie.checkpoints import hub

    pin, repository = official.HUB.get(name), f"PaddlePaddle/{name}"
    if source == "huggingface" and pin is None:
        raise ModelError(f"{name} has no pinned copy on Hugging Face. Leave the source out, or choose baidu.")
    from_hub = pin is not None and source != "baidu"
    found = hub.cached(repository, pin) if from_hub else None
    if found is None and source != "huggingface":
        found = baidu.cached(name) or baidu.adopt(name, paddlenlp_home)
    return found or (hub.download(repository, pin) if from_hub else baidu.download(name))
