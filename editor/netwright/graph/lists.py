"""The lists of a graph, which say in constant time what they hold and where.

A codec fills them like any list. From then on they change only through `splice` and `move`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from netwright.graph.elements import Node, Value

_SPACING = 1 << 128  # room for 128 insertions at one spot before the ranks are dealt again
_FEW = 64


class ValueList(list["Value"]):
    """A value can be listed twice."""

    _counts: Counter[object] | None = None

    def __contains__(self, value: object) -> bool:
        if self._counts is None:
            self._counts = Counter(self)
        return value in self._counts

    def splice(self, start: int, count: int, new: Sequence[Value]) -> None:
        if self._counts is not None:
            self._counts.update(new)
            for value in self[start : start + count]:
                self._counts[value] -= 1
                if not self._counts[value]:
                    del self._counts[value]
        self[start : start + count] = new


class NodeList(list["Node"]):
    _ranks: dict[Node, int] | None = None

    @property
    def ranks(self) -> dict[Node, int]:
        """A number for each node that grows along the list. It is valid until the list changes."""
        if self._ranks is None:
            self._ranks = dict(zip(self, range(0, len(self) * _SPACING, _SPACING), strict=True))
        return self._ranks

    def position(self, node: Node) -> int:
        ranks = self.ranks
        return bisect_left(self, ranks[node], key=ranks.__getitem__)

    def splice(self, start: int, count: int, new: Sequence[Node]) -> None:
        if (ranks := self._ranks) is not None:
            stop, room = start + count, (len(new) + 1) * _SPACING
            low = ranks[self[start - 1]] if start else (ranks[self[0]] if self else 0) - room
            gap = (ranks[self[stop]] - low if stop < len(self) else room) // (len(new) + 1)
            for node in self[start:stop]:
                del ranks[node]
            ranks.update((node, low + gap * number) for number, node in enumerate(new, 1))
            if not gap:
                self._ranks = None
        self[start : start + count] = new

    def move(self, old: Sequence[int], new: Sequence[int]) -> None:
        """Take the nodes at the positions `old` to the positions `new`. The others keep their order."""
        arriving = {target: self[source] for source, target in zip(old, new, strict=True)}
        if len(arriving) <= _FEW:
            for source in sorted(old, reverse=True):
                self.splice(source, 1, ())
            for target in sorted(arriving):
                self.splice(target, 0, (arriving[target],))
            return
        leaving = set(arriving.values())
        staying = iter([node for node in self if node not in leaving])
        self[:] = [arriving.get(position) or next(staying) for position in range(len(self))]
        self._ranks = None
