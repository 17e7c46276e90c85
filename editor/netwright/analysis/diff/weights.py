"""Pairs the weights of two models: by the places in which they are read, and else by name and content."""

from netwright.analysis.diff.matching import Matching
from netwright.analysis.diff.pairing import pairs_in_turn
from netwright.graph import Graph, Value


class WeightMatcher:
    def __init__(self, matching: Matching) -> None:
        self._labels = matching.labels
        self._sides = [(self._weights_of(pair.old), self._weights_of(pair.new)) for pair in matching.graphs]
        self._old_by_name = {value.name: value for old, _ in self._sides for value in old}
        self.pairs: dict[tuple[Value, Value], None] = {}
        """A shared weight can be in several."""

    def pair_in_place(self, old: Value, new: Value) -> bool:
        """Two weights in one place are the same weight, unless the new one was there before, somewhere else."""
        if old.name != new.name and (namesake := self._old_by_name.get(new.name)):
            before, kept, after = map(self._label, (old, namesake, new))
            if before != after == kept:
                return False
        self.pairs[old, new] = None
        return True

    def pair_the_rest(self) -> tuple[list[Value], list[Value]]:
        """By name and content, then by name, then by content. Gives the old and the new ones that are left over."""
        placed = {value for pair in self.pairs for value in pair}

        def loose(side: list[Value]) -> list[Value]:
            return [value for value in side if value not in placed]

        def add(found: list[tuple[Value, Value]]) -> None:
            self.pairs |= dict.fromkeys(pair for pair in found if not placed.issuperset(pair))
            placed.update(value for pair in found for value in pair)

        for old, new in self._sides:
            if loose(old) or loose(new):
                add(pairs_in_turn(old, new, lambda value: (value.name, self._label(value))))
                add(pairs_in_turn(loose(old), loose(new), lambda value: value.name, self._label))
        olds, news = ([value for sides in self._sides for value in loose(sides[which])] for which in (0, 1))
        return olds, news

    def _label(self, value: Value) -> int:
        return self._labels.tensor(self._labels.constants[value])

    def _weights_of(self, graph: Graph) -> list[Value]:
        yielded = (node.outputs[0] for node in graph.nodes if node in self._labels.constant_nodes)
        return [value for value in (*graph.initializers, *yielded) if value in self._labels.constants]
