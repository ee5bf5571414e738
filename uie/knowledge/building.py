"""Merging results into one graph."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import xxhash

from uie.core.labels import TRIGGER
from uie.core.schema import Node as Question
from uie.knowledge.aliases import Aliases
from uie.knowledge.evidence import evidence_of
from uie.knowledge.graph import Edge, Evidence, Graph, Kind, Node
from uie.knowledge.names import name_key, tidy
from uie.knowledge.results import Answered

Answer = dict[str, Any]
TEXT_CLASSES = "classes of whole texts"
UNLIKELY = "answers below --min_probability, each with its children"


@dataclass(slots=True)
class _Mentions:
    kind: Kind
    listed: list[str]  # its name in the alias file, and then its aliases there
    spellings: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)

    def node(self, node_id: str) -> Node:
        name, *aliases = dict.fromkeys([*self.listed, *_commonest(self.spellings)])
        return Node(node_id, self.kind, name, _commonest(self.labels), self.spellings.total(), aliases)


class GraphBuilder:
    """`events` are the labels whose answers are events. By default, those that are named as triggers."""

    def __init__(
        self, aliases: Aliases | None = None, events: Collection[str] | None = None, min_probability: float = 0
    ) -> None:
        self._min_probability = min_probability
        self.left_out: Counter[str] = Counter()
        self._aliases = aliases or Aliases()
        self._is_event = cache(TRIGGER.search if events is None else set(map(tidy, events)).__contains__)
        self._label = cache(_label)
        self._entity = lru_cache(1 << 16)(self._named)
        self._nodes: dict[str, _Mentions] = {}
        self._edges: dict[tuple[str, str, str], list[Evidence]] = defaultdict(list)

    def build(self, results: Iterable[Answered]) -> Graph:
        for answered in results:
            self._answered, self._digest = answered, _hash(answered.text)
            self._seen: set[tuple[object, ...]] = set()  # a span may stand under several labels and parents
            self._add(answered.result, None, "")
        edges = [
            Edge(source, target, label, sorted(evidence, key=lambda one: -one["probability"]))
            for (source, target, label), evidence in self._edges.items()
        ]
        return Graph({node_id: mentions.node(node_id) for node_id, mentions in self._nodes.items()}, edges)

    def _add(self, result: dict[str, list[Answer]], parent: Answer | None, parent_id: str) -> None:
        for wording, answers in result.items():
            for answer in answers:
                label = self._label(wording, "start" not in answer)
                if parent is None and "start" not in answer:
                    self.left_out[TEXT_CLASSES] += 1
                    continue
                if answer["probability"] < self._min_probability:
                    self.left_out[UNLIKELY] += 1
                    continue
                node_id = self._mention(label, answer, parent)
                if parent and self._is_new(parent_id, node_id, label, parent["start"], *_place(answer, parent)):
                    evidence = evidence_of(self._answered.record, self._answered.text, parent, answer)
                    self._edges[parent_id, node_id, label].append(evidence)
                if "relations" in answer:
                    self._add(answer["relations"], answer, node_id)

    def _mention(self, label: str, answer: Answer, parent: Answer | None) -> str:
        kind: Kind = "class" if "start" not in answer else "event" if self._is_event(label) else "entity"
        place = _place(answer, parent)
        node_id, spelling, key = self._entity(answer["text"])
        if kind == "class":
            node_id = f"c{_hash(repr((label, spelling)))}"
        elif kind == "event":
            node_id = f"v{_hash(repr((label, self._digest, place)))}"
        if node_id not in self._nodes:
            listed = self._aliases.spellings.get(key, ()) if kind == "entity" else ()
            self._nodes[node_id] = _Mentions(kind, list(listed))
        mentions = self._nodes[node_id]
        if self._is_new(node_id, *place):
            mentions.spellings[spelling] += 1
        if parent is None or kind != "entity":  # a child's label names the relation, not the type of its object
            mentions.labels[label] += 1
        return node_id

    def _named(self, words: str) -> tuple[str, str, str]:
        """The id of the entity with this name, the name as it is shown, and its key."""
        key = name_key(words)
        key = self._aliases.keys.get(key, key)
        return f"n{_hash(key)}", tidy(words), key

    def _is_new(self, *fact: object) -> bool:
        is_new = fact not in self._seen
        self._seen.add(fact)
        return is_new


def _label(wording: str, is_class: bool) -> str:
    """A result's key has lost its escapes, so only a class's is known to end in options."""
    return tidy((Question.parse(wording).label or wording) if is_class else wording)


def _place(answer: Answer, parent: Answer | None) -> tuple[int, int]:
    span = parent if parent and "start" not in answer else answer
    return span["start"], span["end"]


def _commonest(counts: Counter[str]) -> list[str]:
    """Ties go by spelling, so that the order of the files does not matter."""
    return sorted(counts, key=lambda name: (-counts[name], name))


def _hash(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="surrogatepass"))
