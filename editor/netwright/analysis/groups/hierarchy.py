"""The groups of one graph, and the level at which they show its structure."""

import heapq
from collections import Counter
from collections.abc import Iterator

from netwright.analysis.groups.tree import Group, stem
from netwright.graph import Graph, Node

_FLAT_BOXES = 200
"""A graph with no more boxes than this is best seen whole."""
_FEW_BOXES, _MANY_BOXES = 10, 60
_LARGE_SHARE = 0.15


class Hierarchy:
    """Made by `build_hierarchy`. It does not follow edits."""

    def __init__(
        self, graph: Graph, root: Group, homes: dict[Node, Group], modules: dict[Node, str], constants: set[Node]
    ) -> None:
        self.graph = graph
        self.root = root
        self._homes = homes
        self._modules = modules
        self._constants = constants

    def group_of(self, node: Node) -> Group:
        """The innermost group around `node`, or the root for a node that was not in the graph."""
        return self._homes.get(node, self.root)

    def knows(self, node: Node) -> bool:
        return node in self._homes

    def module_of(self, node: Node) -> str:
        """The name of the module, such as `lm_head`, that has no group because `node` is all of it; or else ""."""
        return self._modules.get(node, "")

    def boxes(self, group: Group) -> list[Group | Node]:
        """The children of `group` without its constant nodes."""
        return [child for child in group.children if child not in self._constants]

    def groups(self) -> Iterator[Group]:
        """Every group but the root, outer ones first."""
        for group in self.root.subgroups():
            yield from group.walk()

    def initially_open(self) -> set[str] | None:
        """The keys of the groups to open at first, or None if the graph is best shown flat."""
        total = self.root.node_count
        shown = len(self.boxes(self.root))
        drawn = total - len(self._constants)
        if drawn <= _FLAT_BOXES or shown > drawn / 2:
            return None
        opened: set[str] = set()
        closed: list[tuple[int, str, bool, Group]] = []
        folded = 0

        def offer(parent: Group) -> None:
            nonlocal folded
            stems = Counter(stem(group.label) for group in parent.subgroups())
            for group in parent.subgroups():
                if group.repeat > 1:
                    folded += group.node_count
                else:
                    heapq.heappush(closed, (-group.node_count, group.key, stems[stem(group.label)] > 1, group))

        offer(self.root)
        while closed:
            *_, is_block, group = heapq.heappop(closed)
            added = len(self.boxes(group)) - 1
            share = group.node_count / total
            says_little = shown < _FEW_BOXES and folded < total / 2
            hides_much = share >= _LARGE_SHARE and not is_block
            has_room = shown + added <= _MANY_BOXES and bool(group.subgroups())
            if share > 0.9 or (has_room and (says_little or hides_much)):
                opened.add(group.key)
                shown += added
                offer(group)
        return opened if shown <= drawn / 2 else None
