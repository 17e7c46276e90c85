"""Turns scopes into groups that can be drawn."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import groupby

from netwright.analysis.groups.convex import convex_pieces
from netwright.analysis.groups.hierarchy import Hierarchy
from netwright.analysis.groups.likeness import Likeness
from netwright.analysis.groups.runs import gather_runs
from netwright.analysis.groups.scopes import Scope, read_scopes
from netwright.analysis.groups.tree import Box, Group, box_sources, stem
from netwright.analysis.topology import consumers, dependencies
from netwright.graph import Graph, Model, Node
from netwright.ops.catalog import constant_of
from netwright.progress import Progress, ignore_progress, paced, portion


def build_hierarchy(model: Model, graph: Graph, progress: Progress = ignore_progress) -> Hierarchy:
    """Group the nodes of `graph`. Every group has two boxes or more, and its siblings form no cycle with it."""
    nodes = list(graph.nodes)
    constants = {node for node in paced(nodes, progress, 0, 0.1) if is_constant(model, node)}
    sources = dependencies([node for node in nodes if node not in constants], portion(progress, 0.1, 0.2))
    outermost = Scope()
    scopes = read_scopes(model, sources, outermost, portion(progress, 0.2, 0.5))

    def checkpoint(_: float) -> None:
        progress(0.5)

    builder = _Builder(model, sources, scopes, checkpoint)
    root = Group(graph.name, "", "", builder.boxes(outermost, list(sources), ""))
    if len(root.children) == 1 and isinstance(only := root.children[0], Group) and only.repeat == 1:
        root.children = only.children
    gather_runs(model, root, sources, builder.modules, checkpoint)
    homes = _settle(root, nodes, constants, portion(progress, 0.9, 1))
    return Hierarchy(graph, root, homes, builder.modules, constants)


def is_constant(model: Model, node: Node) -> bool:
    """Whether `node` is drawn as a row in its consumers."""
    return not node.inputs and any(value and constant_of(model, value) for value in node.outputs)


class _Builder:
    """Works from the outside in. Until `_settle`, groups have no constants, and their children have producers first."""

    def __init__(
        self, model: Model, sources: dict[Node, list[Node]], scopes: dict[Node, Scope], progress: Progress
    ) -> None:
        self._sources = sources
        self._scopes = scopes
        self._progress = progress
        self._likeness = Likeness(model)
        self.modules: dict[Node, str] = {}

    def boxes(self, scope: Scope, nodes: list[Node], key: str) -> list[Box]:
        """What stands directly in the group of `nodes`, which all lie in `scope`."""
        if not scope.children:
            return list(nodes)
        self._progress(0)
        depth, scopes = len(scope.path), self._scopes
        owners = {node: node if scopes[node] is scope else scopes[node].path[depth] for node in nodes}
        boxes: list[Box] = []
        seen: dict[Scope, int] = {}
        for piece in convex_pieces(owners, self._sources, self._progress):
            inner = owners[piece[0]]
            if isinstance(inner, Node):
                boxes.append(inner)
            elif len(piece) == 1:
                self.modules[piece[0]] = inner.label
                boxes.append(piece[0])
            else:
                part = seen[inner] = seen.get(inner, 0) + 1
                label = inner.label if part == 1 else f"{inner.label} ({part})"
                boxes.append(self._group(inner, piece, label, f"{key}/{label}"))
        return self._fold(boxes)

    def _group(self, scope: Scope, nodes: list[Node], label: str, key: str) -> Group:
        group = Group(label, scope.kind, key, self.boxes(scope, nodes, key))
        if len(group.children) == 1 and isinstance(only := group.children[0], Group):
            if only.repeat > 1:
                return only
            group.children = only.children
        return group

    def _fold(self, boxes: list[Box]) -> list[Box]:
        families: dict[tuple[str, str], list[Group]] = defaultdict(list)
        for box in boxes:
            if isinstance(box, Group):
                families[stem(box.label), box.kind].append(box)
        owners: dict[Box, Hashable] = {}
        place: dict[Box, int] = {}
        for family in families.values():
            if len(family) > 1:
                signatures = self._likeness.signatures([list(block.nodes()) for block in family], self._progress)
                for _, run in groupby(range(len(family)), signatures.__getitem__):
                    indices = list(run)
                    if len(indices) > 1:
                        owners |= {family[index]: family[indices[0]] for index in indices}
                        place |= {family[index]: index for index in indices}
        if not owners:
            return boxes
        owners = {box: owners.get(box, box) for box in boxes}
        folded: list[Box] = []
        for piece in convex_pieces(owners, box_sources(boxes, self._sources, self._progress), self._progress):
            first = piece[0]
            if isinstance(first, Group) and 1 < len(piece) == place[piece[-1]] - place[first] + 1:
                label = stem(first.label) or first.kind or "blocks"
                folded.append(Group(label, first.kind, f"{first.key}/×", piece, len(piece)))
            else:
                folded += piece
        return folded


def _settle(root: Group, nodes: list[Node], constants: set[Node], progress: Progress) -> dict[Node, Group]:
    """Add the constants, restore the model's order, and fill in parents and counts. Returns each node's group."""
    groups = list(root.walk())
    homes = {child: group for group in paced(groups, progress) for child in group.children if isinstance(child, Node)}
    position: dict[Box, int] = {node: index for index, node in enumerate(nodes)}
    for group in paced(groups[::-1], progress, stride=64):
        position[group] = max(map(position.__getitem__, group.children), default=0)
    for node in paced([node for node in nodes if node in constants], progress):
        users = [user for value in node.outputs if value for user in consumers(value) if user in homes]
        home = homes[node] = homes[min(users, key=position.__getitem__)] if users else root
        home.children.append(node)
    keys: Counter[str] = Counter()
    for group in paced(groups[::-1], progress, stride=64):
        group.children.sort(key=position.__getitem__)
        group.node_count = len(group.children)
        for inner in group.subgroups():
            inner.parent = group
            group.node_count += inner.node_count - 1
        keys[group.key] += 1
        if keys[group.key] > 1:  # only names that imitate our own keys collide
            group.key += f"//{keys[group.key]}"
    return homes
