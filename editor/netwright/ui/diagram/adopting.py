"""Fitting the nodes that an edit brings into the groups on show, which are not worked out again until a re-layout."""

from collections import Counter
from dataclasses import replace

from netwright.analysis import topology
from netwright.analysis.groups import Group
from netwright.edits.changes import Change
from netwright.graph import Model, Node
from netwright.ui.diagram.view import View

_MANY = 100
_MOST = 500


def after_edit(view: View, change: Change, model: Model) -> View:
    """After many changes, the view has no hierarchy, and needs a new layout."""
    if view.graph not in change.rewired:
        return view
    nodes = [node for node in change.nodes if node.graph is view.graph]
    present = list(filter(model.node_index.__contains__, nodes))
    if view.only is not None:
        view = replace(view, only=view.only.union(present))
    hierarchy = view.hierarchy
    if hierarchy is None:
        return view
    adopted, gone = dict(view.adopted), view.gone.union(nodes).difference(present)
    new = [node for node in present if node not in adopted and not hierarchy.knows(node)]
    is_overhaul = len(new) > max(_MANY, len(view.graph.nodes) / 3)  # as when a simplification is undone
    if is_overhaul or len(adopted) + len(new) + len(gone) > _MOST:
        return view.regrouped()
    view = replace(view, adopted=adopted, gone=gone)
    ranks = view.graph.nodes.ranks
    for node in sorted(new, key=lambda node: (not node.inputs, ranks[node])):  # constants follow their users
        adopted[node] = _home(view, node)
    growth: Counter[Group] = Counter()
    for node in adopted.keys() | gone:
        by = (node not in gone) - hierarchy.knows(node)
        growth.update(dict.fromkeys(_lineage(view.group_of(node)), by))
    return replace(view, growth=growth)


def _home(view: View, node: Node) -> Group:
    """The innermost group around all its neighbours, since no wire then leaves a group only to come back."""
    assert view.hierarchy
    sources = [each for each in node.predecessors() if each.inputs]
    users = [user for value in node.outputs if value for user in topology.consumers(value)]
    known = [each for each in sources + users if each in view.adopted or view.hierarchy.knows(each)]
    lineages = [_lineage(group) for group in {view.group_of(each) for each in known}]
    shared = (level[0] for level in zip(*lineages, strict=False) if len(set(level)) == 1)
    common: list[Group] = list(shared) or [view.hierarchy.root]
    if node.inputs and not (sources and users):  # it was put at the edge of what is on show, and must be seen there
        closed = (depth for depth, group in enumerate(common) if depth and group.key not in (view.open_groups or ()))
        return common[next(closed, len(common)) - 1]
    return common[-1]


def _lineage(group: Group) -> list[Group]:
    """From the root down."""
    return [*_lineage(group.parent), group] if group.parent else [group]
