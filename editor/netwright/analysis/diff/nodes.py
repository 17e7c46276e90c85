"""Pairs the nodes of two graphs, by the surest evidence first. Each pass takes linear time."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from netwright.analysis.diff.signatures import Keys, Signatures
from netwright.graph import Node, Value
from netwright.progress import Progress, paced

Item = TypeVar("Item")
Key = Callable[[Node], Hashable]


def pairs_by_key(
    old: Iterable[tuple[Hashable, Item]], new: Iterable[tuple[Hashable, Item]], in_order: bool = False
) -> list[tuple[Item, Item]]:
    """The items that are alone with their key on each side or, `in_order`, all that have a partner. None is no key."""
    groups: defaultdict[Hashable, list[Item]] = defaultdict(list)
    partners: defaultdict[Hashable, list[Item]] = defaultdict(list)
    for key, item in old:
        groups[key].append(item)
    for key, item in new:
        if key is not None and key in groups:
            partners[key].append(item)
    return [
        pair
        for key, items in partners.items()
        if in_order or len(items) == 1 == len(groups[key])
        for pair in zip(groups[key], items, strict=False)
    ]


class NodeMatcher:
    """Adds to `values`, which has the old counterpart of new values: at first of inputs and of outer values."""

    def __init__(
        self,
        old: Signatures,
        new: Signatures,
        values: dict[Value, Value],
        outputs: list[tuple[Value, Value]],
        progress: Progress,
    ) -> None:
        self._old, self._new = old, new
        self._values = values
        self._outputs = outputs
        self._progress = progress
        self._left = dict.fromkeys(old.nodes), dict.fromkeys(new.nodes)
        self._operator = old.operator | new.operator
        self._starts = [(values[value], value) for value in new.users if value in values]
        self._pairs: dict[Node, Node] = {}

    def match(self, former_names: Mapping[Value, str] | None) -> dict[Node, Node]:
        """The old node for each new one. With `former_names`, names are known to be reliable."""
        old, new, operator, renamed = self._old, self._new, self._operator, former_names or {}
        local = old.local | new.local

        def name(node: Node) -> Hashable:
            return operator[node], *[value and renamed.get(value, value.name) for value in node.outputs]

        if former_names is not None:
            self._pair_by(name)
        if self._done:
            return self._pairs
        before, after = self._contexts(local)
        self._pair_by(lambda node: (name(node), before[node]))
        self._pair_by(lambda node: (name(node), after[node]))
        self._pair_by(before.get)
        self._pair_by(after.get)
        self._pair_by(lambda node: local[node] if node in old.weighted or node in new.weighted else None)
        self._spread(local)
        if len(self._left[0]) > 1 and len(self._left[1]) > 1:  # attributes and weights may differ anywhere
            bare_before, bare_after = self._contexts(operator)
            self._pair_by(lambda node: (bare_before[node], bare_after[node]))
        self._pair_by(lambda node: (name(node), node.name))
        self._spread(operator)
        self._pair_by(before.get, in_order=True)
        self._spread(operator)
        if not self._done:
            self._pair_by(self._place())
        return self._pairs

    @property
    def _done(self) -> bool:
        return not all(self._left)

    def _contexts(self, own: Keys) -> tuple[Keys, Keys]:
        starts, ends = (
            {value: number for number, pair in enumerate(pairs, 1) for value in pair}
            for pairs in (self._starts, self._outputs)
        )
        before = self._old.forward(own, starts) | self._new.forward(own, starts)
        return before, self._old.backward(own, ends) | self._new.backward(own, ends)

    def _pair(self, old: Node, new: Node) -> None:
        del self._left[0][old], self._left[1][new]
        self._pairs[new] = old
        for former, value in zip(old.outputs, new.outputs, strict=False):
            if former and value:
                self._values[value] = former

    def _pair_by(self, key: Key, in_order: bool = False) -> None:
        if not self._done:
            old, new = (((key(node), node) for node in paced(list(side), self._progress)) for side in self._left)
            for pair in paced(pairs_by_key(old, new, in_order), self._progress):
                self._pair(*pair)

    def _spread(self, key: Keys) -> None:
        """Pair the like neighbours of pairs, the nearest first, so that a gap closes from both of its ends."""
        if self._done:
            return
        near = dict.fromkeys(each for node in self._left[1] for each in self._neighbours(node) if each in self._pairs)
        waiting = deque((self._pairs[node], node) for node in near)

        def take(pairs: Iterable[tuple[Node | None, Node | None]]) -> None:
            for old, new in pairs:
                if old in self._left[0] and new in self._left[1] and key[old] == key[new]:
                    self._pair(old, new)
                    waiting.append((old, new))

        def users(side: Signatures, left: dict[Node, None], value: Value) -> list[tuple[Hashable, Node]]:
            return [((position, key[node]), node) for position, node in side.users.get(value, ()) if node in left]

        def take_users(old: Value, new: Value) -> None:
            take(pairs_by_key(users(self._old, self._left[0], old), users(self._new, self._left[1], new)))

        take((old.producer, new.producer) for old, new in self._outputs)
        for pair in self._starts:
            take_users(*pair)
        while waiting:
            self._progress(0)
            old, new = waiting.popleft()
            sources = dict(self._old.reads[old])
            take((sources[at].producer, value.producer) for at, value in self._new.reads[new] if at in sources)
            for former, value in zip(old.outputs, new.outputs, strict=False):
                if former and value:
                    take_users(former, value)

    def _neighbours(self, node: Node) -> list[Node | None]:
        users = [user for value in node.outputs if value for _, user in self._new.users.get(value, ())]
        return [*(value.producer for _, value in self._new.reads[node]), *users]

    def _place(self) -> Key:
        """What a node takes and who takes from it, which another operator in its place has too."""
        ends = {value: number for number, pair in enumerate(self._outputs) for value in pair}

        def place(node: Node) -> Hashable:
            side = self._old if node in self._old.reads else self._new
            uses = (use for value in node.outputs if value for use in side.users.get(value, ()))
            takers = frozenset((position, self._pairs.get(user, user)) for position, user in uses)
            given = frozenset(ends[value] for value in node.outputs if value in ends)
            sources = tuple(self._values.get(value, value) for _, value in side.reads[node])
            return (sources, takers, given) if takers or given else None

        return place
