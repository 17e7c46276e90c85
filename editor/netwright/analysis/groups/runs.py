"""Boxes up the loose nodes between modules, such as those that prepare a mask, so that the modules stand out."""

from collections.abc import Container, Mapping

from networkx.utils import UnionFind

from netwright.analysis.groups.tree import Box, Group, box_sources
from netwright.graph import Model, Node, Value
from netwright.ops.catalog import trait_of
from netwright.ops.traits import Trait
from netwright.progress import Progress, paced

_SHORTEST = 5


def gather_runs(
    model: Model, group: Group, sources: Mapping[Node, list[Node]], modules: Container[Node], progress: Progress
) -> None:
    """Change `group` and those in it, where modules hold most of the nodes. Folded blocks stay as they are."""
    if group.repeat > 1 or not (inner := group.subgroups()):
        return
    progress(0)
    loose = {child for child in group.children if isinstance(child, Node) and child not in modules}
    if _SHORTEST <= len(loose) < sum(1 for _ in group.nodes()) / 2:
        runs = [run for run in _runs(group.children, loose, sources, progress) if len(run) >= _SHORTEST]
        gathered = {node for run in runs for node in run}
        group.children = [child for child in group.children if child not in gathered]
        outputs = set(next(iter(loose)).graph.outputs)
        for run in runs:
            name = next((value.name for value in run[-1].outputs if value), "")
            group.children.append(Group(_label(model, run, outputs), "", f"{group.key}/…{name}", list(run)))
    for each in inner:
        gather_runs(model, each, sources, modules, progress)


def _runs(
    boxes: list[Box], loose: set[Node], sources: Mapping[Node, list[Node]], progress: Progress
) -> list[list[Node]]:
    """Connected loose nodes that have equally many modules before them, so that no path leaves a run and comes back."""
    feeders = box_sources(boxes, sources, progress)
    stage: dict[Box, int] = {}
    joined: UnionFind[Box] = UnionFind()
    for box in paced(boxes, progress):
        stage[box] = max((stage[other] for other in feeders[box]), default=0) + (box not in loose)
        if box in loose:
            joined.union(box, *(other for other in feeders[box] if other in loose and stage[other] == stage[box]))
    runs: dict[Box, list[Node]] = {}
    for box in boxes:
        if isinstance(box, Node) and box in loose:
            runs.setdefault(joined[box], []).append(box)
    return list(runs.values())


def _label(model: Model, run: list[Node], outputs: Container[Value]) -> str:
    """The graph's output that the run yields, or the last input that it reads, or else its first and last operators."""
    for node in reversed(run):
        for value in node.outputs:
            if value and value in outputs:
                return f"to {value.name}"
    for node in reversed(run):
        for value in node.inputs:
            if (
                value
                and value.producer is None
                and value.tensor is None
                and trait_of(model, node) is not Trait.READS_SHAPE
            ):
                return f"from {value.name}"
    return f"{run[0].op_type} … {run[-1].op_type}"
