"""The manual's pages, as Markdown tokens."""

import re
from functools import cache

from markdown_it import MarkdownIt

from tests.tiny import ROOT

PAGES = sorted(str(path.relative_to(ROOT)) for pattern in ("README*.md", "docs/*.md") for path in ROOT.glob(pattern))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page, *languages):
    return [(it.info, it.content) for it in tokens(page) if it.type == "fence" and it.info in languages]


def commands(block):
    """A shell block's commands, without their comments."""
    lines = (re.sub(r"(^|\s+)# .*", "", line) for line in block.replace("\\\n", " ").splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]


def code_spans(part):
    return [child.content for it in part for child in it.children or () if child.type == "code_inline"]


def links(part):
    children = (child for it in part for child in it.children or ())
    return [address for child in children if (address := child.attrs.get("href") or child.attrs.get("src"))]


def rows(part):
    """Of its tables: the tokens of each row's cells."""
    starts, ends = ([at for at, it in enumerate(part) if it.type == edge] for edge in ("tr_open", "tr_close"))
    return [[it for it in part[start:end] if it.type == "inline"] for start, end in zip(starts, ends, strict=True)]


def section(page, anchor=""):
    """The tokens under the heading with this anchor, as GitHub spells it, or the whole page."""
    whole = tokens(page)
    if not anchor:
        return whole
    headings = [at for at, it in enumerate(whole) if it.type == "heading_open"]
    for start in headings:
        words = "".join(child.content for child in whole[start + 1].children)
        if re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-") == anchor:
            return whole[
                start : next((at for at in headings if at > start and whole[at].tag <= whole[start].tag), None)
            ]
    raise AssertionError(f"{page} has no heading #{anchor}")


def follow(page, address):
    """The tokens that a relative link leads to, which are none if it is not to Markdown."""
    name, _, anchor = address.partition("#")
    target = (ROOT / page).parent / name if name else ROOT / page
    assert target.exists(), f"{page} links to {address}"
    return section(str(target.resolve().relative_to(ROOT.resolve())), anchor) if target.suffix == ".md" else []
