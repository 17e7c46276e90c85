"""Folding constants, and removing what does nothing."""

from collections import Counter

from netwright.edits import cleanup, wiring
from netwright.graph import Graph, Node, Value
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.folding import Folder
from netwright.jobs.onnx.idle import passed_on
from netwright.jobs.onnx.inlining import splice_in
from netwright.jobs.onnx.survey import Survey, operator_of, setting, survey
from netwright.jobs.reports import operator_tally

_MOST_ROUNDS = 8


def simplify(draft: Draft) -> None:
    draft.title = "Simplify"
    simplify_surveyed(draft, survey(draft, 0.3))


def simplify_surveyed(draft: Draft, found: Survey) -> None:
    folder, before = Folder(draft), _size(draft)
    folded: Counter[str] = Counter()
    bypassed: Counter[str] = Counter()
    branches = 0
    removed = [cleanup.remove_unused(draft.step)]
    for _ in range(_MOST_ROUNDS):
        taken = 0
        for node in draft.nodes():
            if node not in draft.model.node_index or not _may_go(draft, node):
                continue
            if (source := passed_on(draft, node, found)) and _bypass(draft, node, source):
                bypassed[node.op_type] += 1
            elif folder.fold(node, found):
                folded[node.op_type] += 1
            elif branch := _branch_taken(draft, node):
                splice_in(draft, node, branch, ())
                taken += 1
        removed.append(cleanup.remove_unused(draft.step))
        branches += taken
        if not taken:
            break
        found = survey(draft, 0.9)  # the nodes of the branches are new, and what follows them is better known
    draft.count(folded.total(), "node", f"Folded {{}} into constants: {operator_tally(folded)}.")
    draft.count(bypassed.total(), "node", f"Removed {{}} that did nothing: {operator_tally(bypassed)}.")
    draft.count(branches, "If node", "Replaced {} by the branch that is always taken.")
    draft.count(sum(len(each.nodes) for each in removed), "node", "Removed {} that no output needs any more.")
    lost = sum(
        value in draft.originals and bool(draft.originals[value].tensor) for each in removed for value in each.weights
    )
    draft.count(lost, "weight", "Removed {} that no node takes any more.")
    if (after := _size(draft)) != before:
        draft.changes.append(f"The number of nodes went from {before:,} to {after:,}.")
    draft.remarks += (
        draft.about(node, why) for node, why in folder.too_large.items() if node in draft.model.node_index
    )


def _size(draft: Draft) -> int:
    return sum(len(graph.nodes) for graph in draft.model.graphs())


def _may_go(draft: Draft, node: Node) -> bool:
    """Training graphs stay as they are, and so does what they or annotations name."""
    model = draft.model
    if any(node.graph.is_within(graph) for graph in model.side_graphs):
        return False
    return not any(value in graph.mentioned for graph in (node.graph, *model.side_graphs) for value in node.outputs)


def _bypass(draft: Draft, node: Node, source: Value) -> bool:
    step, result = draft.step, node.outputs[0]
    if result is None or result is source:
        return False
    if not result.returned_by:
        wiring.redirect(step, reversed(result.uses[:]), result, source)
        wiring.remove_nodes(step, [node])
        return True
    # An output keeps its name and notes, so the node before has to give it.
    producer = source.producer
    if not producer or producer.graph is not node.graph or source.returned_by or not _may_go(draft, producer):
        return False
    wiring.remove_nodes(step, [node])
    wiring.redirect(step, source.uses[:], source, result)
    wiring.set_outputs(step, producer, (result if each is source else each for each in producer.outputs))
    return True


def _branch_taken(draft: Draft, node: Node) -> Graph | None:
    condition = draft.constant(node.inputs[0]) if operator_of(node) == "If" and node.inputs else None
    if condition is None or condition.size != 1:
        return None
    branch = setting(node, "then_branch" if condition.numpy().item() else "else_branch")
    if not isinstance(branch, Graph) or branch.inputs or len(branch.outputs) != len(node.outputs):
        return None
    return branch
