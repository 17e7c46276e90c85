"""One way of looking at a graph, and the diagram that it gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from netwright.analysis import topology
from netwright.analysis.groups import Group, Hierarchy, build_hierarchy
from netwright.graph import Graph, Model, Node
from netwright.layout import LayoutCache
from netwright.progress import Progress, portion
from netwright.ui.diagram.contents import Contents, Filter, gather
from netwright.ui.diagram.diagram import Diagram
from netwright.ui.diagram.faces import NodeFaces


@dataclass(frozen=True)
class View:
    """What is None is chosen, or worked out, when the view is first drawn."""

    graph: Graph
    flat: bool | None = None
    horizontal: bool = False
    hide_shape_arithmetic: bool = False
    only: frozenset[Node] | None = None
    """A neighbourhood, drawn flat and without the rest."""
    hierarchy: Hierarchy | None = None
    open_groups: frozenset[str] | None = None
    adopted: Mapping[Node, Group] = field(default_factory=dict)
    """The groups of nodes that are newer than the hierarchy."""
    gone: frozenset[Node] = frozenset()
    growth: Mapping[Group, int] = field(default_factory=dict)
    """How many nodes each group has gained by those two."""

    def regrouped(self) -> View:
        return replace(self, hierarchy=None, adopted={}, gone=frozenset(), growth={})

    def settled(self, model: Model, progress: Progress) -> View:
        """This view with nothing left to choose. A flat one can do without the hierarchy."""
        if self.flat:
            return self
        hierarchy = self.hierarchy or build_hierarchy(model, self.graph, progress)
        if self.flat is not None and self.open_groups is not None:
            return replace(self, hierarchy=hierarchy)
        suggested = hierarchy.initially_open()
        flat = suggested is None if self.flat is None else self.flat
        return replace(self, flat=flat, hierarchy=hierarchy, open_groups=frozenset(suggested or ()))

    @property
    def grouped(self) -> bool:
        return not self.flat and self.only is None and self.hierarchy is not None

    def group_of(self, node: Node) -> Group:
        assert self.hierarchy
        return self.adopted.get(node) or self.hierarchy.group_of(node)

    def contents(self, model: Model, faces: NodeFaces, progress: Progress) -> Contents:
        hidden = topology.shape_arithmetic(model, self.graph) if self.hide_shape_arithmetic else set()
        shown = Filter(hidden=hidden, only=self.only)
        if self.hierarchy and self.grouped:
            shown = Filter(
                self.group_of if self.adopted else self.hierarchy.group_of,
                self.open_groups or frozenset(),
                hidden,
                None,
                self.hierarchy.module_of,
                self.growth,
            )
        return gather(self.graph, faces, shown, progress)


def draw(
    model: Model, view: View, faces: NodeFaces, cache: LayoutCache | None, progress: Progress
) -> tuple[View, Diagram]:
    view = view.settled(model, portion(progress, 0, 0.2))
    contents = view.contents(model, faces, portion(progress, 0.2, 0.4))
    return view, Diagram.laid_out(contents, view.horizontal, cache, portion(progress, 0.4, 1))
