"""Keeping the lines of the most uncertain texts."""

import heapq
from collections.abc import Iterable


def ranked(score: float, digest: str, line: bytes) -> bytes:
    return f"{float(score)!r} {digest} ".encode() + line


class Selection:
    """The `size` highest of some ranked lines, one for each text. Of equals, the first is kept."""

    def __init__(self, size: int, lines: Iterable[bytes] = ()) -> None:
        self._size = size
        self._heap: list[tuple[float, int, bytes, bytes]] = []
        self._digests: set[bytes] = set()
        self._taken = 0
        for line in lines:
            self.offer(line)

    def offer(self, ranked_line: bytes) -> bool:
        """Whether the line is kept for now. Those that ever were are enough to build the selection again."""
        written, digest, line = ranked_line.split(b" ", 2)
        score, is_full = float(written), len(self._heap) == self._size
        if digest in self._digests or (is_full and score <= self._heap[0][0]):
            return False
        if is_full:
            self._digests.remove(heapq.heappop(self._heap)[2])
        self._taken += 1
        self._digests.add(digest)
        heapq.heappush(self._heap, (score, -self._taken, digest, line))
        return True

    def lines(self) -> list[bytes]:
        """Highest first."""
        return [line for *_, line in sorted(self._heap, reverse=True)]
