"""Folding constants, fusing nodes, and removing what does nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from netwright.codecs.atomic import reporting_failure
from netwright.codecs.spool import TEMPORARY
from netwright.edits import cleanup, constants, wiring
from netwright.graph import ArrayTensor, Node, Tensor, Value
from netwright.graph.tensor import packed_blocks
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.adopting import Adoption
from netwright.jobs.onnx.reading import SIZE_READERS, operator_of
from netwright.jobs.onnx.stand_in import MOST_SHOWN, StandIn, is_plain, relay_outputs
from netwright.jobs.onnx.survey import Survey, survey
from netwright.jobs.reports import Remark, operator_tally
from netwright.text import byte_size, quoted

MOST_FOLDED = 256 << 20
"""The bytes of a weight that is folded or fused, for which it has to be in memory."""
MOST_GROWTH = 256 << 10
"""The bytes that folding one node may add to the model."""

_SENTENCES = {
    "folded": "Folded {} into constants",
    "fused": "Fused {} into a Conv or a Gemm",
    "chained": "Joined {} with the next of its kind",
    "repeated": "Removed {} that repeated another",
    "idle": "Removed {} that did nothing, or that no output needs any more",
}
"""By the cause that the optimizer gives for a node's going."""


def simplify(draft: Draft) -> None:
    draft.title = "Simplify"
    simplify_draft(draft)


def simplify_draft(draft: Draft) -> None:
    model = draft.model
    inner = (value for graph in model.graphs() if graph.owner for value in graph.mentioned)
    draft.refuse_if([Remark(f"{quoted(each.name)} has a quantization annotation in a subgraph.") for each in inner])
    nodes, weights = list(draft.nodes()), _weights(draft)
    cleanup.remove_unused(draft.step)
    relay_outputs(draft)
    pinned = {*model.graph.outputs, *(value for graph in model.side_graphs for value in graph.captures())}
    pinned.update(value for graph in model.graphs() for value in graph.mentioned)
    found = survey(draft, 0.15)
    causes = dict.fromkeys(_fold_sizes(draft, found, pinned), "folded")
    copied = _optimize(draft, StandIn(draft, found.types), pinned, causes)
    cleanup.remove_unused(draft.step)
    gone = (node for node in draft.paced(nodes) if node not in copied and node not in model.node_index)
    _report(draft, {node: causes.get(node, "idle") for node in gone})
    for noun, before, after in ("nodes", len(nodes), len(list(draft.nodes()))), ("weights", weights, _weights(draft)):
        if after != before:
            draft.changes.append(f"The number of {noun} went from {before:,} to {after:,}.")


def _optimize(draft: Draft, stand_in: StandIn, pinned: set[Value], causes: dict[Node, str]) -> set[Node]:
    """Adds to `causes`. Returns the nodes that live on, themselves or as a copy outside their branch."""
    names = [stand_in.name(value) for value in pinned if value in stand_in.numbers]
    with reporting_failure(TEMPORARY), TemporaryDirectory(prefix="netwright-") as name:
        folder, library = Path(name), f"{__package__}.libraries.optimizer:optimize"
        _hand_out_weights(draft, stand_in, folder)
        answer, given, too_large = draft.ask(library, stand_in.data, folder, names, MOST_GROWTH, start=0.25, end=0.9)
        origins = Adoption(draft, stand_in, answer, folder).origins
    causes |= {stand_in.elements[int(number)]: cause for number, cause in given.items() if number}
    for number, size in too_large.items():
        if number and (node := stand_in.elements[int(number)]) in origins:
            growth = f"that would add {byte_size(size)} to the model"
            draft.remarks.append(draft.about(node, f"was not folded, since {growth}."))
    return {each[-1] for each in origins.values()}


def _weights(draft: Draft) -> int:
    return sum(len(graph.initializers) for graph in draft.model.graphs())


def _fold_sizes(draft: Draft, found: Survey, pinned: set[Value]) -> list[Node]:
    """Our inference follows the fixed part of a shape through more operators than the optimizer's does."""
    folded = []
    for value, numbers in draft.paced(found.numbers.items()):
        node, type = value.producer, found.tensor_type(value)
        if node and node.inputs and node.outputs == (value,) and type and type.shape is not None:
            inner = node.graph.root is draft.model.graph and not value.returned_by and value not in pinned
            if inner and not node.subgraphs and operator_of(node) not in ("", "QuantizeLinear"):
                wiring.remove_nodes(draft.step, [node])
                array = np.array(numbers, type.dtype).reshape([dim for dim in type.shape if isinstance(dim, int)])
                constants.define(draft.step, value, ArrayTensor(array))
                folded.append(node)
    return folded


def _hand_out_weights(draft: Draft, stand_in: StandIn, folder: Path) -> None:
    """Copy there the large ones that the optimizer has a use for. It must do without the others."""
    too_large = f"was left, since it takes a weight of over {byte_size(MOST_FOLDED)}."
    for tensor, node in _foldable_weights(draft).items():
        if tensor.nbytes > MOST_FOLDED:
            draft.remarks.append(draft.about(node, too_large))
        elif tensor.size > MOST_SHOWN and tensor in stand_in.numbers and is_plain(tensor) and tensor.dtype != "string":
            with (folder / str(stand_in.numbers[tensor])).open("wb") as file:
                file.writelines(draft.paced(packed_blocks(tensor)))


def _foldable_weights(draft: Draft) -> dict[Tensor, Node]:
    """Those of the nodes that do not depend on the content of an input, and of those that may be fused."""
    varying: set[Value | None] = {value for value in draft.model.graph.inputs if not draft.constant(value)}
    weights: dict[Tensor, Node] = {}
    for node in draft.nodes():
        if (name := operator_of(node)) in SIZE_READERS:
            continue
        varies = name in ("", "DequantizeLinear", "QuantizeLinear") or not varying.isdisjoint(node.inputs)
        if varies:
            varying.update(filter(None, node.outputs))
        users = (user for value in node.outputs if value for user in value.uses)
        if not varies or "BatchNormalization" in map(operator_of, (node, *users)):
            weights |= dict.fromkeys(filter(None, map(draft.constant, node.inputs)), node)
    return weights


def _report(draft: Draft, causes: Mapping[Node, str]) -> None:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for node, cause in causes.items():
        tallies[node.op_type if operator_of(node) in ("Constant", "If") else cause][node.op_type] += 1
    draft.count(tallies["If"].total(), "If node", "Removed {} whose branch is decided or not needed.")
    for cause, sentence in _SENTENCES.items():
        draft.count(tallies[cause].total(), "node", f"{sentence}: {operator_tally(tallies[cause])}.")
    draft.count(tallies["Constant"].total(), "Constant node", "Made weights of {}, or removed them.")
