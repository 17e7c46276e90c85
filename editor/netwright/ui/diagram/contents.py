"""Which boxes and wires one view of a graph has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import count, repeat
from typing import NamedTuple

from netwright.analysis.groups import Group
from netwright.graph import Graph, Node, Value
from netwright.layout import Wire
from netwright.progress import Progress, paced
from netwright.ui.diagram.faces import Face, Look, NodeFaces, Terminal, captioned, group_face, terminal_face

Subject = Node | Group | Terminal
"""What a box stands for."""

_FEWEST_BUNDLED = 5


class Edge(NamedTuple):
    """One use of a value: by an input of `node`, or, with no node, by an output of the graph.

    A port past the node's inputs is a use inside one of its subgraphs.
    """

    value: Value
    node: Node | None
    port: int


@dataclass(frozen=True)
class Filter:
    """Which nodes of a graph are drawn, and inside what."""

    group_of: Callable[[Node], Group] | None = None
    """None for the flat view."""
    open_groups: Set[str] = frozenset()
    hidden: Set[Node] = frozenset()
    only: Set[Node] | None = None
    module_of: Callable[[Node], str] | None = None
    growth: Mapping[Group, int] = field(default_factory=dict)

    def face(self, node: Node, faces: NodeFaces) -> Face:
        face = faces.of(node, self.hidden)
        return captioned(face, self.module_of(node)) if self.module_of else face


@dataclass
class Contents:
    graph: Graph
    shown: Filter
    subjects: list[Subject] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    """The frame around each box, or -1. A frame comes before what it holds."""
    box_of: dict[Subject, int] = field(default_factory=dict)
    """Also has the nodes that a closed group stands for."""
    wires: list[Wire] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    """What each wire stands for."""
    net_of: dict[Value, int] = field(default_factory=dict)
    """Numbered from 0 in order."""
    terminals_of: defaultdict[Value, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add_box(self, subject: Subject, face: Face, parent: int) -> int:
        box = self.box_of[subject] = len(self.subjects)
        self.subjects.append(subject)
        self.faces.append(face)
        self.parents.append(parent)
        return box


def gather(graph: Graph, faces: NodeFaces, shown: Filter, progress: Progress) -> Contents:
    return _Gatherer(graph, faces, shown, progress).gather()


class _Gatherer:
    def __init__(self, graph: Graph, faces: NodeFaces, shown: Filter, progress: Progress) -> None:
        self._graph = graph
        self._faces = faces
        self._shown = shown
        self._progress = progress
        self._contents = Contents(graph, shown)
        self._homes: dict[Group, tuple[int, int]] = {}
        self._output_ports: dict[Value | None, int] = {}
        self._rows: set[Value] = set()
        self._sources: list[int] = []
        self._targets: list[int] = []
        self._uses: list[tuple[Value, Node | None, int]] = []
        self._unsourced: dict[Value, list[tuple[int, Edge]]] = {}
        """The uses of each value that no drawn node yields."""

    def gather(self) -> Contents:
        if self._shown.only is None:
            self._unsourced = {value: [] for value in self._graph.required_inputs()}
        self._add_wires(self._add_nodes())
        self._add_outputs()
        self._add_sources()
        self._number_wires()
        return self._contents

    def _add_nodes(self) -> list[tuple[Node, int]]:
        contents, faces, shown, nodes = self._contents, self._faces, self._shown, self._graph.nodes
        group_of, hidden, only = shown.group_of, shown.hidden, shown.only
        face_of = partial(shown.face, faces=faces) if hidden or shown.module_of else faces.of
        results, homes = set(self._graph.outputs), self._homes
        subjects, box_faces, parents, box_of = contents.subjects, contents.faces, contents.parents, contents.box_of
        drawn = []
        for node in paced(list(nodes), self._progress, 0, 0.7):
            if node in hidden or (only is not None and node not in only):
                continue
            if len(node.outputs) != 1:
                self._output_ports.update((value, port) for port, value in enumerate(node.outputs))
            elif not node.inputs and (value := node.outputs[0]) and faces.constant(value):
                self._rows.add(value)
                if value.uses and value not in results:
                    continue
            box, frame = homes.get(group := group_of(node)) or self._home(group) if group_of else (-1, -1)
            if box < 0:  # `add_box`, spelt out, since a call for each node is a tenth of an edit's time
                box = len(subjects)
                subjects.append(node)
                box_faces.append(face_of(node))
                parents.append(frame)
            box_of[node] = box
            drawn.append((node, box))
        return drawn

    def _home(self, group: Group) -> tuple[int, int]:
        """The closed box that stands for the nodes of `group`, or else -1 and the frame that they go in."""
        if group not in self._homes:
            closed, frame = self._home(group.parent) if group.parent else (-1, -1)
            if group.parent and closed < 0:
                is_open = group.key in self._shown.open_groups
                box = self._contents.add_box(group, group_face(group, is_open, self._shown.growth.get(group, 0)), frame)
                closed, frame = (-1, box) if is_open else (box, frame)
            self._homes[group] = closed, frame
        return self._homes[group]

    def _add_wires(self, drawn: list[tuple[Node, int]]) -> None:
        """This runs after every structural edit, so it looks at each input once and does little for most."""
        box_of, subjects, hidden, rows = self._contents.box_of, self._contents.subjects, self._shown.hidden, self._rows
        entered: set[tuple[Value, int]] = set()
        sources, targets, edges = self._sources, self._targets, self._uses
        for node, box in paced(drawn, self._progress, 0.7, 1):
            closed = subjects[box] is not node
            for port, value in enumerate(node.values_read() if node.subgraphs else node.inputs):
                if value is None or value.tensor is not None or value in rows:
                    continue
                source = box_of.get(value.producer, -1)  # type: ignore[arg-type]
                if source < 0 and (value.producer in hidden or self._faces.constant(value)):
                    continue
                if closed:
                    if source == box or (value, box) in entered:
                        continue
                    entered.add((value, box))
                if source < 0:
                    self._unsourced.setdefault(value, []).append((box, Edge(value, node, port)))
                else:
                    sources.append(source)
                    targets.append(box)
                    edges.append((value, node, port))

    def _add_wire(self, source: int, target: int, edge: Edge) -> None:
        self._sources.append(source)
        self._targets.append(target)
        self._uses.append(edge)

    def _number_wires(self) -> None:
        contents, values = self._contents, [use[0] for use in self._uses]
        contents.net_of = dict(zip(dict.fromkeys(values), count(), strict=False))
        nets, ports = map(contents.net_of.__getitem__, values), map(self._output_ports.get, values, repeat(0))
        wires = zip(self._sources, self._targets, nets, ports, [use[2] for use in self._uses], strict=True)
        contents.wires = list(map(tuple.__new__, repeat(Wire), wires))  # a quarter of the time of calling the class
        contents.edges = list(map(tuple.__new__, repeat(Edge), self._uses))

    def _add_outputs(self) -> None:
        box_of = self._contents.box_of
        by_source: defaultdict[int, dict[Value, int]] = defaultdict(dict)
        for port, value in enumerate(self._graph.outputs):
            source = box_of.get(value.producer, -1) if value.producer else -1
            if source >= 0 or self._shown.only is None:
                by_source[source].setdefault(value, port)
        for source, ports in by_source.items():
            for values in self._bundles(source, list(ports)):
                edge = Edge(values[0], None, ports[values[0]])
                box = self._add_terminal(Look.OUTPUT, values, [source] if source >= 0 else [])
                if source < 0:
                    self._unsourced.setdefault(edge.value, []).append((box, edge))
                else:
                    self._add_wire(source, box, edge)

    def _add_sources(self) -> None:
        inputs = set(self._graph.inputs)
        kinds: defaultdict[tuple[Look, int], list[Value]] = defaultdict(list)
        for value, uses in self._unsourced.items():
            if value in inputs:
                look = Look.INPUT
            elif value.tensor is not None:
                look = Look.WEIGHT
            else:
                look = Look.OUTER if value.producer or value.graph is not self._graph else Look.MISSING
            kinds[look, uses[0][0] if len(uses) == 1 else -1].append(value)
        for (look, only_user), alike in kinds.items():
            for values in self._bundles(only_user, alike):
                uses = self._unsourced[values[0]]
                source = self._add_terminal(look, values, [target for target, _ in uses])
                for target, edge in uses:
                    self._add_wire(source, target, edge)

    def _bundles(self, neighbour: int, values: list[Value]) -> list[tuple[Value, ...]]:
        """The cache of 80 folded layers is one box, not 160."""
        if neighbour >= 0 and len(values) >= _FEWEST_BUNDLED and isinstance(self._contents.subjects[neighbour], Group):
            return [tuple(values)]
        return [(value,) for value in values]

    def _add_terminal(self, look: Look, values: tuple[Value, ...], neighbours: list[int]) -> int:
        terminal = Terminal(look, values)
        box = self._contents.add_box(terminal, terminal_face(terminal), self._common_frame(neighbours))
        for value in values:
            self._contents.terminals_of[value].append(box)
        return box

    def _common_frame(self, boxes: list[int]) -> int:
        if self._shown.group_of is None:
            return -1
        parents = self._contents.parents
        frames = {parents[box] for box in boxes}
        while len(frames) > 1:
            deepest = max(frames)  # the last one cannot hold any of the others
            frames.remove(deepest)
            frames.add(parents[deepest])
        return frames.pop() if frames else -1
