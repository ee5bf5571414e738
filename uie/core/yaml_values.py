"""YAML with every scalar kept as it was typed, so that `no`, `on` and `2024` stay labels."""

import re
from typing import Any

import yaml

from uie.core.errors import SchemaError, shorten
from uie.core.rules import PATTERNS
from uie.core.written import Pairs

_TAG = "tag:yaml.org,2002:"
_BARE_COMMA = re.compile(r"[^\[［\\]*[,，]")
_QUOTE = "Put patterns, and labels that hold brackets or a colon, in single quotes."


def read_yaml(content: str | bytes) -> Any:
    """Strings, lists, `Pairs` and None. An alias gives the same object again, never a copy."""
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        return None if root is None else _value(root, {}, may_be_list=True)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SchemaError(f"Line {line} is not valid YAML: {error.problem}. {_QUOTE}") from None
    except yaml.YAMLError as error:
        raise SchemaError(f"It is not YAML in UTF-8: {str(error).splitlines()[0]}.") from None
    except SchemaError:
        raise
    except (ValueError, OverflowError):  # PyYAML does not check what it gives to chr() and int()
        raise SchemaError(f"It is not valid YAML: an escape or a directive is out of range. {_QUOTE}") from None


def _value(node: yaml.Node, done: dict[int, Any], may_be_list: bool) -> Any:
    if not node.tag.startswith(_TAG):
        raise SchemaError(f"On line {node.start_mark.line + 1}, YAML reads {shorten(node.tag)} as a tag. Quote it.")
    if isinstance(node, yaml.ScalarNode):
        return _scalar(node, may_be_list)
    if id(node) not in done:
        if isinstance(node, yaml.SequenceNode):
            done[id(node)] = [_value(item, done, may_be_list=False) for item in node.value]
        else:
            done[id(node)] = Pairs(_pair(key, value, done) for key, value in node.value)
    return done[id(node)]


def _pair(key: yaml.Node, value: yaml.Node, done: dict[int, Any]) -> tuple[str, Any]:
    line = key.start_mark.line + 1
    if not isinstance(key, yaml.ScalarNode):
        raise SchemaError(f"Line {line} has a list or a mapping where a label belongs. {_QUOTE}")
    if key.tag == f"{_TAG}merge":
        raise SchemaError(f"Line {line} merges with '<<'. Make a list of the alias and the other entries instead.")
    is_null = value.tag == f"{_TAG}null"
    return key.value, None if is_null else _value(value, done, may_be_list=key.value != PATTERNS)


def _scalar(node: yaml.ScalarNode, may_be_list: bool) -> str:
    folded = node.end_mark.line > node.start_mark.line
    if node.style is None and (folded or (may_be_list and _BARE_COMMA.match(node.value))):
        raise SchemaError(
            f"On line {node.start_mark.line + 1}, YAML reads {shorten(node.value)} as one value. "
            "For several, write [a, b] or start each line with '- '. For one, put it in quotes."
        )
    return node.value.rstrip("\n") if node.style in ("|", ">") else node.value
