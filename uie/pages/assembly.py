"""Putting a page together, so that it holds its own style, script and data, and may load nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from string import Template
from typing import Any, NamedTuple

from uie.core.surrogates import SURROGATE

SHARED = files("uie.pages")
HIGHLIGHTING = ("dom.js", "highlight.css", "highlight.js")
RESULT_VIEW = (*HIGHLIGHTING, "base.css", "arcs.js", "result.css", "result.js")


class Page(NamedTuple):
    """The HTML on each side of the template's `$data`, and the Content-Security-Policy that it declares."""

    opening: str
    closing: str
    policy: str


def assemble(
    template: Traversable, shared: Sequence[str], own: Sequence[Traversable], connects: bool = False, **fields: str
) -> Page:
    """Fill in `$policy`, `$style` and `$script`. Only a page that `connects` may call the server that it came from."""
    assets = [*map(SHARED.joinpath, shared), *own]
    style, script = (
        "\n".join(asset.read_text(encoding="utf-8") for asset in assets if asset.name.endswith(suffix))
        for suffix in (".css", ".js")
    )
    policy = f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; base-uri 'none'"
    policy += "; form-action 'none'" + "; connect-src 'self'; img-src data:" * connects
    opening, closing = (
        Template(half).substitute(fields, policy=policy, style=style, script=script)
        for half in template.read_text(encoding="utf-8").partition("$data")[::2]
    )
    return Page(opening, closing, policy)


def embedded(value: Any) -> str:
    """JSON on one line. With no "<" left in it, no text can close the element that holds it."""
    written = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return SURROGATE.sub("\ufffd", written)  # UTF-8 cannot hold half a pair


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
