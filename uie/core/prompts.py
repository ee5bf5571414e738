"""The one place where a label and a parent become the string that the prompt model reads."""

from dataclasses import dataclass
from typing import Literal

from uie.core.errors import UIEError
from uie.core.nodes import Node, Option

Language = Literal["ch", "en"]
LANGUAGES: dict[str, Language] = {"ch": "ch", "zh": "ch", "en": "en"}


def parse_language(name: str) -> Language:
    if name not in LANGUAGES:
        raise UIEError(f"schema_lang is {name!r}, but must be one of {', '.join(LANGUAGES)}.")
    return LANGUAGES[name]


@dataclass(frozen=True, slots=True)
class Prompt:
    """A question in words. A class question knows where each of its options stands in them."""

    text: str
    options: tuple[Option, ...] = ()


def build_prompt(node: Node, parent: str | None, language: Language) -> Prompt:
    """`主体的关系` or `relation of subject`, with any options last."""
    if parent is None:
        return Prompt(node.wording, node.options)  # shared, since there may be thousands of options for every text
    if language == "ch":
        text = f"{parent}的{node.wording}"
    elif node.options:
        text = f"{node.label} of {parent} {node.wording[node.options_at :]}"
    else:
        text = f"{node.wording} of {parent}"
    if not node.options:
        return Prompt(text)
    shift = len(text) - len(node.wording)
    return Prompt(text, tuple(Option(name, start + shift, end + shift) for name, start, end in node.options))
