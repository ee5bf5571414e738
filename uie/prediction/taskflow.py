"""PaddleNLP's `Taskflow("information_extraction", ...)`, for programs that change only their import."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from uie.checkpoints import official
from uie.checkpoints.locate import locate
from uie.core.errors import UIEError, shorten, suggestion
from uie.core.names import DEFAULT_MODEL
from uie.core.schema import Schema
from uie.prediction.api import UIE
from uie.prediction.walk import Result

_PASSED_ON = [name for name in inspect.signature(UIE).parameters if name != "model"]
# These tune how PaddleNLP loads or pads, or concern images. None of them changes an answer about a text.
_WITHOUT_EFFECT = ["use_fast", "lazy_load", "num_workers", "dynamic_max_length", "convert_from_torch", "ocr_lang"]
_WITHOUT_EFFECT += ["layout_analysis", "is_static_model"]


class Taskflow:
    """Takes `UIE`'s keywords and those that are particular to PaddleNLP."""

    def __init__(
        self,
        task: str,
        model: str | None = None,
        mode: str | None = None,
        device_id: int = 0,
        from_hf_hub: bool = False,
        home_path: str | None = None,
        **keywords: Any,
    ) -> None:
        if task != "information_extraction":
            raise UIEError(f"The task is {shorten(task)}, but only 'information_extraction' is supported.")
        keywords = _known(keywords)
        keywords["schema"] = Schema.of(keywords["schema"]) if keywords.get("schema") else None
        if device_id:  # PaddleNLP's default of 0 also runs on a machine with no GPU
            keywords.setdefault("device", "cpu" if device_id == -1 else f"gpu:{device_id}")
        model = model or DEFAULT_MODEL
        if keywords.get("task_path") is None and home_path:
            keywords["task_path"] = locate(model, keywords.get("source"), Path(home_path))
        elif keywords.get("task_path") is not None and from_hf_hub:
            name = str(keywords["task_path"])
            short = name.removeprefix("PaddlePaddle/")
            keywords["task_path"] = locate(short if short in official.HUB else name)
        self._keywords: dict[str, Any] = keywords | {"model": model}
        self._uie = UIE(**self._keywords)

    def __call__(
        self, texts: str | Mapping[str, str] | Iterable[str | Mapping[str, str]], schema: Any = None
    ) -> list[Result]:
        single = isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable)
        return self._uie(map(_text_of, [texts] if single else texts), schema)

    def set_schema(self, schema: Any) -> None:
        self._uie.set_schema(schema)

    def set_argument(self, argument: Mapping[str, Any]) -> None:
        """Change keywords. This loads the model again."""
        keywords: dict[str, Any] = self._keywords | {"schema": self._uie.schema} | _known(argument)
        self._uie, self._keywords = UIE(**keywords), keywords


def _known(keywords: Mapping[str, Any]) -> dict[str, Any]:
    for name in keywords:
        if name not in _PASSED_ON + _WITHOUT_EFFECT:
            raise TypeError(f"Taskflow has no keyword {name!r}.{suggestion(name, _PASSED_ON + _WITHOUT_EFFECT)}")
    return {name: value for name, value in keywords.items() if name in _PASSED_ON}


def _text_of(item: Any) -> Any:
    if not isinstance(item, Mapping):
        return item
    if "text" not in item:
        raise UIEError(f"{shorten(item)} has no 'text'. Images and PDFs ('doc') need UIE-X, which is not supported.")
    return item["text"]
