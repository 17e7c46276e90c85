"""Pairs the nodes of two graphs, by the surest evidence first, in about linear time."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Mapping

from netwright.analysis.diff.guessing import best_pair, nearest_alike
from netwright.analysis.diff.pairing import pairs_by_key, pairs_in_turn
from netwright.analysis.diff.pairs import Pairs
from netwright.graph import Node, Value
from netwright.progress import Progress, paced


class NodeMatcher:
    """Adds to `pairs`. `outputs` are the pairs among the outputs of the two graphs."""

    def __init__(self, pairs: Pairs, outputs: list[tuple[Value, Value]], progress: Progress) -> None:
        self._pairs = pairs
        self._old, self._new = pairs.old, pairs.new
        self._operator = pairs.new.operator
        self._outputs = outputs
        self._progress = progress

    def match(self, former_names: Mapping[Value, str] | None) -> dict[Node, Node]:
        """The old node for each new one. With `former_names`, names are known to be reliable."""
        pairs, old, new, renamed = self._pairs, self._old, self._new, former_names or {}

        def name(node: Node) -> Hashable:
            return self._operator(node), *[value and renamed.get(value, value.name) for value in node.outputs]

        for ends in paced(self._outputs, self._progress):
            pairs.read_in_one_place(*ends)
        if former_names is not None or self._names_agree():
            self._pair_by(name)
        self._add(pairs_by_key(old.labelled(old.weighted), new.labelled(new.weighted)))
        self._settle()
        if old.unpaired and new.unpaired:
            pairs.suggested += pairs_by_key(old.labelled(old.dead_ends()), new.labelled(new.dead_ends()), in_order=True)
            self._settle()
            self._pair_by(lambda node: (name(node), node.name))
            self._settle()
            self._pair_by(pairs.recipe, in_order=True)
            self._settle()
            pairs.suggested += pairs.support
            self._settle(nearest_alike)
            self._pair_by(self._place())
        return pairs.nodes

    def _names_agree(self) -> bool:
        """Whether the graphs share names, and each means the same in both, but for nodes that only one of them has."""
        if any(former.name != value.name for former, value in self._outputs):
            return False
        old, new = self._old, self._new
        before, after = (
            {value.name: node for node in side.unpaired for value in node.outputs if value} for side in (old, new)
        )
        shared = [name for name in after if name in before]
        for name in paced(shared, self._progress):
            former, node = before[name], after[name]
            if old.label[former] != new.label[node]:
                return False
            for one, two in zip(old.sources[former], new.sources[node], strict=False):
                removed, added = (
                    one.name in before and one.name not in after,
                    two.name in after and two.name not in before,
                )
                if one.name != two.name and not (removed or added):
                    return False
        return len(shared) > max(len(before), len(after)) / 2

    def _add(self, found: Iterable[tuple[Node, Node]]) -> None:
        for pair in found:
            self._pairs.add(*pair)

    def _pair_by(self, key: Callable[[Node], Hashable], in_order: bool = False) -> None:
        old, new = (
            ((key(node), node) for node in paced(list(side.unpaired), self._progress))
            for side in (self._old, self._new)
        )
        self._add(pairs_by_key(old, new, in_order))

    def _settle(self, guess: Callable[[Pairs, Node, Node], tuple[Node, Node] | None] = best_pair) -> None:
        """Spread the pairs. Where that ends, make one guess and spread again, from the outputs upwards."""
        pairs, old, new = self._pairs, self._old, self._new
        doubts: list[tuple[int, int, Node, Node]] = []
        while old.unpaired and new.unpaired:
            self._progress(0)
            pairs.spread()
            for former, node in pairs.suggested:
                if pairs.are_free(former, node):
                    heapq.heappush(doubts, (-new.unpaired[node], -old.unpaired[former], former, node))
            pairs.suggested.clear()
            if doubts:
                pair = doubts[0][2:]
                if pairs.are_free(*pair) and (found := guess(pairs, *pair)):
                    pairs.add(*found)  # if that is above the pair in doubt, this has another turn
                else:
                    heapq.heappop(doubts)
            elif pairs.forks:
                self._resolve_fork(*pairs.forks.pop())
            else:
                break

    def _resolve_fork(self, olds: list[Node], news: list[Node]) -> None:
        """Nothing below tells these users of one value apart."""
        recipe = self._pairs.recipe
        if news := [node for node in news if node in self._new.unpaired]:
            operators = set(map(self._operator, news))
            olds = [
                node for node in dict.fromkeys(olds) if node in self._old.unpaired and self._operator(node) in operators
            ]
            self._add(pairs_in_turn(olds, news, lambda node: (recipe(node), node.name), recipe, self._operator))

    def _place(self) -> Callable[[Node], Hashable]:
        """What a node takes and who takes from it, which another operator in its place has too."""
        pairs, ends = self._pairs, {value: number for number, pair in enumerate(self._outputs) for value in pair}

        def place(node: Node) -> Hashable:
            side = pairs.side_of(node)
            users = (user for value in node.outputs if value for user in side.users.get(value, ()))
            takers = frozenset(pairs.nodes.get(user, user) for user in users)
            given = frozenset(ends[value] for value in node.outputs if value in ends)
            sources = tuple(pairs.values.get(value, value) for value in side.sources[node])
            return (sources, takers, given) if takers or given else None

        return place
