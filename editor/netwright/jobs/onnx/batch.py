"""Making the batch dynamic."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from netwright import child
from netwright.analysis.onnx.snapshot import Snapshot
from netwright.edits import constants, names
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import ArrayTensor, Dim, Function, Graph, Model, Node, Value
from netwright.graph.types import shape_of, with_shape
from netwright.jobs.draft import Draft, place_of
from netwright.jobs.onnx import batch_search
from netwright.jobs.onnx.batch_search import Fix
from netwright.jobs.onnx.reading import is_symbol
from netwright.jobs.onnx.shapes import revise_stored
from netwright.jobs.onnx.survey import survey
from netwright.jobs.ports import by_input, is_fixed, likely_batch_axes, tensor_shape
from netwright.jobs.reports import Remark
from netwright.progress import portion
from netwright.text import counted, printable, quoted

_TRIAL_FACTOR = 7
_PLACEHOLDER = "the batch"
"""The symbol during the search, which must not be one that inference takes for a made-up name."""


def make_batch_dynamic(draft: Draft, name: str, axes: Mapping[str, int]) -> None:
    draft.title = "Make the batch dynamic"
    names.check_text(name)
    if not is_symbol(name):
        raise EditError(f"{quoted(name)} would pass for a number or an unknown size; give the batch a word for a name.")
    model = draft.model
    chosen = by_input(model, axes) or _likely_axes(draft)
    before = {value: _size_at(value, axis) for value, axis in chosen.items()}
    sizes = {size for size in before.values() if isinstance(size, int) and size > 0}
    if len(sizes) > 1:
        raise EditError(f"The inputs disagree on the batch, which is {' and '.join(map(str, sorted(sizes)))}.")
    size = min(sizes, default=1)
    symbol = str(next(filter(is_symbol, before.values()), name))
    if symbol not in before.values() and any(
        symbol in (shape_of(each.type) or ()) for each in model.graph.required_inputs()
    ):
        raise EditError(f"Another dimension is already named {quoted(symbol)}; give the batch another name.")

    _set_batch(draft, chosen, dict.fromkeys(chosen, _PLACEHOLDER))
    snapshot = Snapshot(model, portion(draft.progress, 0, 0.1))
    job = f"{batch_search.__name__}:{batch_search.search.__name__}"
    findings: batch_search.Findings = child.call(
        job, snapshot.skeleton, _PLACEHOLDER, min(sizes, default=None), progress=portion(draft.progress, 0.1, 0.4)
    )
    mender = _Mender(draft, *next(iter(chosen.items())))
    loosened = [value for value, was in before.items() if is_fixed(was)]
    losses = sorted(findings.losses) if loosened else []
    unfixed = {snapshot.nodes[at]: "does not pass the batch on, as far as can be told." for at in losses}
    for number in sorted(findings.doubts):
        unfixed[snapshot.nodes[number]] = "moves the batch to its -1. That runs, so it was left; see if it is meant."
    for number, wishes in findings.fixes.items():
        if any(wishes) and not mender.mend(snapshot.nodes[number], wishes):
            unfixed[snapshot.nodes[number]] = "has the batch baked in; inline the functions, and run this again."

    _set_batch(draft, chosen, dict.fromkeys(chosen, size * _TRIAL_FACTOR))
    for node, conflict in survey(draft, 0.7).conflicts.items():
        unfixed[node] = f"fails at a batch of {size * _TRIAL_FACTOR}: {conflict}"
    draft.remarks += (draft.about(node, reason) for node, reason in unfixed.items())

    _set_batch(draft, chosen, before | dict.fromkeys(loosened, symbol))
    draft.changes[:0] = (
        f"Dimension {chosen[value]} of {quoted(value.name)} is now {printable(symbol)}, not {size}."
        for value in loosened
    )
    if draft.changes:
        revise_stored(draft, survey(draft, 1), loosened=True)


def _likely_axes(draft: Draft) -> dict[Value, int]:
    chosen = likely_batch_axes(draft.model)
    for value in draft.model.graph.required_inputs() if is_fixed(tensor_shape(next(iter(chosen)))[0]) else ():
        if value not in chosen and tensor_shape(value):
            reason = "its first dimension is not the batch; name its axis if it has one"
            draft.remarks.append(Remark(f"The input {quoted(value.name)} was left as it is, since {reason}."))
    return chosen


def _size_at(value: Value, axis: int) -> Dim:
    shape = tensor_shape(value)
    if type(axis) is not int or not 0 <= axis < len(shape):
        raise EditError(f"{quoted(value.name)} has {counted(len(shape), 'dimension')}, so it has no axis {axis!a}.")
    return shape[axis]


def _set_batch(draft: Draft, axes: Mapping[Value, int], sizes: Mapping[Value, Dim]) -> None:
    for value, axis in axes.items():
        assert value.declared_type is not None
        shape = tuple(sizes[value] if at == axis else dim for at, dim in enumerate(tensor_shape(value)))
        store(draft.step, value, with_shape(value.declared_type, shape))


class _Mender:
    def __init__(self, draft: Draft, source: Value, axis: int) -> None:
        self._draft = draft
        self._model: Model = draft.model
        self._source = source
        self._axis = axis

    def mend(self, node: Node, wishes: set[tuple[Fix, ...]]) -> bool:
        """False if it cannot be done: a function has one body for all calls, and cannot see the model's inputs."""
        fixes, *others = wishes
        if others or (isinstance(node.graph.root, Function) and any(fix.how != "target" for fix in fixes)):
            return False
        for fix in fixes:
            old = node.inputs[fix.position]
            assert old is not None
            self._draft.changes.append(f"{names.describe(node)} {self._apply(node, old, fix)}")
        return True

    def _apply(self, node: Node, old: Value, fix: Fix) -> str:
        draft, graph = self._draft, node.graph
        if fix.how == "target":
            if draft.constant(old):
                constants.replace(draft.step, old, _integers(fix.numbers), (node, fix.position))
            else:
                draft.set_input(node, fix.position, self._constant(graph, fix.numbers))
            return f"now reshapes to {list(fix.numbers)}."
        others = tuple(int(at != fix.axis) for at in range(len(fix.numbers)))
        factors = fix.numbers if fix.how == "scale" else tuple(1 - each for each in others)
        scaled = self._before(node, "Mul", self._batch, self._constant(graph, factors))
        if fix.how == "expand":
            target = self._before(node, "Add", scaled, self._constant(graph, others))
            draft.set_input(node, fix.position, self._before(node, "Expand", old, target))
            return f"now gets {quoted(old.name)} once for each row of the batch."
        if tensor := draft.constant(old):
            rest = self._constant(graph, tuple(tensor.numpy() * others))
        else:
            rest = self._before(node, "Mul", old, self._constant(graph, others))
        draft.set_input(node, fix.position, self._before(node, "Add", scaled, rest))
        draft.drop_idle([old])
        return f"now takes dimension {fix.axis} of its target from the batch."

    @cached_property
    def _batch(self) -> Value:
        """The size of the batch, as a vector of one, from the start of the main graph."""
        draft, graph = self._draft, self._model.graph
        axis = self._constant(graph, (self._axis,))
        shape = draft.new_node("Shape", [self._source], draft.new_value(graph, f"{self._source.name}_shape"), 0)
        return draft.new_node("Gather", [shape, axis], draft.new_value(graph, "batch_size"), 1)

    def _before(self, node: Node, op_type: str, *inputs: Value) -> Value:
        output = self._draft.new_value(node.graph, f"{node.name or node.op_type}_batch")
        return self._draft.new_node(op_type, inputs, output, place_of(node))

    def _constant(self, graph: Graph, numbers: tuple[int, ...]) -> Value:
        return self._draft.new_constant(graph, "batch_shape", _integers(numbers))


def _integers(numbers: tuple[int, ...]) -> ArrayTensor:
    return ArrayTensor(np.array(numbers, np.int64))
