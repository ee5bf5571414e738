"""The knowledge graph's parts."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["entity", "event", "class"]
Evidence = dict[str, Any]  # docs/graph.md lists the keys

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# XML cannot hold the first, some readers end a line at the second, and some CSV readers misread the third.
_AWKWARD = re.compile(r'[\ud800-\udfff\ufffe\uffff]|[\x7f-\x9f\u2028\u2029]|\\["\\]')


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    kind: Kind
    name: str
    labels: list[str]  # the most frequent first
    count: int  # of mentions
    aliases: list[str]


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    label: str
    evidence: list[Evidence]  # the likeliest first

    @property
    def probability(self) -> float:
        return self.evidence[0]["probability"]


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, Node]
    edges: list[Edge]


def portable_json(value: Any) -> str:
    """JSON that any of the formats can hold in one field, whatever the characters of a text."""
    return _AWKWARD.sub(lambda found: f"\\u{ord(found[0][-1]):04x}", _ENCODER.encode(value))
