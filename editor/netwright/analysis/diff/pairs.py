"""The pairs of nodes found so far in two graphs, and those that follow from them beyond doubt."""

from collections import deque
from collections.abc import Hashable

from netwright.analysis.diff.pairing import pairs_by_key
from netwright.analysis.diff.sides import Side
from netwright.graph import Node, Value
from netwright.progress import Progress

_STRIDE = 512


class Pairs:
    """Adds to `values`, which has the old counterpart of new values: at first of inputs and of outer values."""

    def __init__(self, old: Side, new: Side, values: dict[Value, Value], progress: Progress) -> None:
        self.old, self.new = old, new
        self.values = values
        self.nodes: dict[Node, Node] = {}
        """The old one for each new one."""
        self.support: dict[tuple[Node, Node], int] = {}
        """How often the results of an old and a new node are read in the same place."""
        self.suggested: list[tuple[Node, Node]] = []
        """The pairs with some support. Whoever looks into them takes them out."""
        self.forks: list[tuple[list[Node], list[Node]]] = []
        """Old and new users of one value that it takes more than their labels to pair."""
        self._progress = progress
        self._downward = deque(value for value in new.users if value in values)
        self._upward: list[tuple[Node, Node]] = []
        self._awaited: dict[Node, int] = {}

    def are_free(self, old: Node, new: Node) -> bool:
        return old in self.old.unpaired and new in self.new.unpaired

    def add(self, old: Node, new: Node) -> None:
        del self.old.unpaired[old], self.new.unpaired[new]
        self.nodes[new] = old
        if not len(self.nodes) % _STRIDE:
            self._progress(0)
        for former, value in zip(old.outputs, new.outputs, strict=False):
            if former and value:
                self.values[value] = former
                self._downward.append(value)
        for former, value in zip(self.old.sources[old], self.new.sources[new], strict=False):
            if value.producer in self.new.unpaired:
                self.read_in_one_place(former, value)

    def read_in_one_place(self, former: Value, value: Value) -> None:
        old, new = former.producer, value.producer
        if old in self.old.unpaired and new in self.new.unpaired:
            pair = old, new
            count = self.support[pair] = self.support.get(pair, 0) + 1
            if count == self.old.use_counts[old] == self.new.use_counts[new]:
                self._upward.append(pair)
            elif count == 1:
                self.suggested.append(pair)

    def spread(self) -> None:
        """Pair the nodes with one label that read all the same values, or are read in all the same places."""
        while self._downward or self._upward:
            if self._downward:  # the surer of the two: taking out one of many like layers shifts all that is above it
                self._pair_users(self._downward.popleft())
            elif self.are_free(*(pair := self._upward.pop())):
                if self.old.label[pair[0]] == self.new.label[pair[1]] and not self._read_apart(*pair):
                    self.add(*pair)
                else:
                    self.suggested.append(pair)

    def _read_apart(self, old: Node, new: Node) -> bool:
        for former, value in zip(self.old.sources[old], self.new.sources[new], strict=False):
            if self.values.get(value, former) is not former:
                return True
        return False

    def _pair_users(self, value: Value) -> None:
        old, new, awaited = self.old, self.new, self._awaited
        ready = []
        for node in new.users.get(value, ()):
            if node in new.unpaired:
                if count := (awaited.get(node) or len(new.sources[node])) - 1:
                    awaited[node] = count
                else:
                    ready.append(node)
        if not ready:
            return
        candidates = [node for node in old.users.get(self.values[value], ()) if node in old.unpaired]
        if len(ready) == 1 == len(candidates):  # by far the most common case
            same = old.label[candidates[0]] == new.label[ready[0]] and not self._read_apart(candidates[0], ready[0])
            found = [(candidates[0], ready[0])] if same else []
        else:
            labels = {new.label[node] for node in ready}
            found = pairs_by_key(
                [(self.recipe(node), node) for node in dict.fromkeys(candidates) if old.label[node] in labels],
                [(self.recipe(node), node) for node in ready],
            )
        for pair in found:
            self.add(*pair)
        if len(found) < min(len(ready), len(candidates)):
            self.forks.append((candidates, ready))

    def side_of(self, node: Node) -> Side:
        return self.new if node in self.new.label else self.old

    def recipe(self, node: Node) -> Hashable:
        """Its label and what it reads, in terms of the old graph."""
        side = self.side_of(node)
        return side.label[node], *[self.values.get(value, value) for value in side.sources[node]]
