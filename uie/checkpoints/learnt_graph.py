"""What graph decoding knows about a model's labels: the `graph` key of `uie.json`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from uie.checkpoints.fields import strings, typed

FORMAT = 1

Pattern = tuple[str, ...]  # a name, and then any labels that it is about


@dataclass(frozen=True)
class LearntGraph:
    weights: Mapping[Pattern, float] = field(default_factory=dict)  # added to logits
    forbidden: frozenset[Pattern] = frozenset()
    symmetric: frozenset[str] = frozenset()  # relations that hold both ways or not at all
    is_default: bool = False

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> "LearntGraph":
        entries = typed(stored, "weights", list)
        weights = {strings(entry["pattern"], "a pattern"): float(entry["weight"]) for entry in entries}
        if not all(map(math.isfinite, weights.values())):
            raise ValueError("the graph's weights must be numbers")
        forbidden = frozenset(strings(pattern, "a pattern") for pattern in typed(stored, "forbidden", list))
        symmetric = frozenset(strings(stored["symmetric"], "symmetric"))
        return cls(weights, forbidden, symmetric, typed(stored, "default", bool))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "default": self.is_default,
            "symmetric": sorted(self.symmetric),
            "forbidden": sorted(self.forbidden),
            "weights": [{"pattern": pattern, "weight": weight} for pattern, weight in sorted(self.weights.items())],
        }
