"""Labels that look like typos of each other."""

import re
from collections import Counter, defaultdict
from itertools import combinations, product

from doccano_tools.counting import Label
from doccano_tools.words import likeness

_SHORT = 6  # short names such as "date" and "rate" are often one letter apart by right
_RARER_BY = 5
_COMPARED = 10  # the commonest of a family of names; every pair of thousands would never end


def likely_typos(counts: Counter[Label]) -> list[tuple[Label, Label]]:
    """Pairs of a rarer and a commoner label that are equal but for case and punctuation, or one slip apart."""
    names = {label: re.sub(r"[-_./]", "", likeness(label.name)) for label in counts}
    # Two names that are one slip apart become equal when each loses at most one character.
    by_remainder: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for label, name in names.items():
        remainders = {name, *(name[:at] + name[at + 1 :] for at, letter in enumerate(name) if not letter.isdigit())}
        for remainder in remainders:
            by_remainder[label.kind, remainder].append(label)
    pairs = set()
    for labels in by_remainder.values():
        labels.sort(key=lambda label: (counts[label], label))
        rare, common = labels[:-_COMPARED], labels[-_COMPARED:]
        for rarer, commoner in (*product(rare, common), *combinations(common, 2)):
            shortest = min(len(names[rarer]), len(names[commoner]))
            is_far_rarer = shortest > 1 and _RARER_BY * counts[rarer] <= counts[commoner]
            if shortest == 2:  # half of such a name differs, so only a stray use is suspect
                is_far_rarer &= counts[rarer] <= 2
            if names[rarer] == names[commoner] or shortest >= _SHORT or is_far_rarer:
                pairs.add((rarer, commoner))
    return sorted(pairs)
