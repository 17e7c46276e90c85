"""Inference through the operators that run subgraphs."""

from collections.abc import Callable, Sequence
from typing import Protocol

from netwright.analysis.onnx.call import Call, ConflictError, Outcome
from netwright.analysis.onnx.facts import UNKNOWN, Fact, common, dtype_of, shape_of
from netwright.analysis.onnx.snapshot import Body
from netwright.analysis.onnx.wording import type_mismatch
from netwright.analysis.shapes.types import UNDEFINED, common_type, is_typed, reshaped, shapeless
from netwright.graph import Dim, OptionalType, SequenceType, Shape, TensorType, Type
from netwright.text import counted

_TRUE = (True,)
_MAX_PASSES = 4


class Runner(Protocol):
    def run(self, body: Body, inputs: Sequence[Fact], reached: bool | None) -> tuple[list[Fact], bool]:
        """The outputs, and whether it is sure to fail. `reached` is None if it depends on the data."""

    def stated(self, value: int) -> Fact:
        """What the file says of a value."""

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets every run made after this moment."""


def _if(runner: Runner, call: Call, bodies: dict[str, Body]) -> Outcome:
    (condition,) = call.inputs
    taken = condition.items[0] if condition and condition.items else None
    yes, yes_fails = runner.run(bodies["then_branch"], (), taken)
    no, no_fails = runner.run(bodies["else_branch"], (), None if taken is None else not taken)
    if conflict := _if_conflict(call, yes, no):
        return Outcome((), conflict)
    if taken is None and yes_fails != no_fails:  # a run that goes on has taken the other branch
        taken = no_fails
    if taken is not None:
        return Outcome(tuple(yes if taken else no), doomed=yes_fails if taken else no_fails)
    either = tuple(map(common, yes, no))
    rank_lost = any(shape_of(a) is not None and shape_of(b) is None for a, b in zip(yes, either, strict=True))
    return Outcome(either, doomed=yes_fails, alternatives=(tuple(yes), tuple(no)) if rank_lost else ())


def _if_conflict(call: Call, yes: list[Fact], no: list[Fact]) -> str:
    if not len(yes) == len(no) == len(call.outputs):
        return f"If has {counted(len(call.outputs), 'output')}, but its branches have {len(yes)} and {len(no)}."
    for a, b in zip(map(dtype_of, yes), map(dtype_of, no), strict=True):
        if a != b and UNDEFINED not in (a, b):
            return f"The branches of If give different types, {a} and {b}."
    return type_mismatch(call) if call.typed else ""


def _iterate(
    runner: Runner, body: Body, before: list[Fact], start: Sequence[Fact | None], after: list[Fact], skip: int
) -> tuple[list[Fact], list[Fact]]:
    """What holds of the carried values on every iteration, and the body's outputs. Those come after `skip` others."""
    carried = [Fact(fact.type if fact else None) for fact in start]
    expected = len(before) + len(carried) + len(after)
    if len(body.inputs) != expected or len(body.outputs) < skip + len(carried):
        has = f"{counted(len(body.inputs), 'input')} and {counted(len(body.outputs), 'output')}"
        raise ConflictError(f"The body has {has}, but needs {expected} and at least {skip + len(carried)}.")
    passes = 0
    while True:
        forget = runner.checkpoint()
        outputs, _ = runner.run(body, [*before, *carried, *after], None)
        widened = [Fact(_carry(old.type, new.type)) for old, new in zip(carried, outputs[skip:], strict=False)]
        if widened == carried:
            return carried, outputs
        forget()
        passes += 1
        carried = widened if passes < _MAX_PASSES else [Fact(shapeless(fact.type)) for fact in widened]


def _carry(old: Type | None, new: Type | None) -> Type | None:
    """A carried value keeps its type but for the shape."""
    if isinstance(old, OptionalType) and not isinstance(new, OptionalType):
        new = OptionalType(new)
    if isinstance(old, TensorType) and isinstance(new, TensorType):
        if is_typed(old) and is_typed(new) and old.dtype != new.dtype:
            raise ConflictError(f"A carried value enters the body as {old.dtype}, but leaves it as {new.dtype}.")
        new = TensorType(old.dtype, new.shape)
    joined = common_type(old, new)
    return joined if is_typed(joined) else shapeless(old)


def _stacked(fact: Fact, count: Dim, axis: int = 0) -> Fact:
    def insert(shape: Shape) -> Shape:
        at = axis % (len(shape) + 1)
        return (*shape[:at], count, *shape[at:])

    return Fact(reshaped(fact.type, insert))


def _loop(runner: Runner, call: Call, bodies: dict[str, Body]) -> Outcome:
    limit, condition, *start = call.inputs
    # onnxruntime hands the body a counter and a condition of the rank that it declares, which is 0 or 1.
    counted_as, tested_as = ((1,) if shape_of(runner.stated(each)) else () for each in bodies["body"].inputs[:2])
    given = [Fact(TensorType("int64", counted_as)), Fact(TensorType("bool", tested_as), _TRUE)]
    carried, outputs = _iterate(runner, bodies["body"], given, start, [], skip=1)
    endless = outputs[0].items == _TRUE and (condition is None or condition.items == _TRUE)
    count = limit.items[0] if endless and limit and limit.items else None
    last = outputs[1 : 1 + len(carried)]
    # After any iteration, an optional is what the body made of it.
    final = [
        Fact(old.type.element) if isinstance(old.type, OptionalType) and not isinstance(new.type, OptionalType) else old
        for old, new in zip(carried, last, strict=True)
    ]
    return Outcome((*final, *(_stacked(fact, count) for fact in outputs[1 + len(carried) :])))


def _scan(runner: Runner, call: Call, bodies: dict[str, Body]) -> Outcome:
    states = len(call.inputs) - call.attribute("num_scan_inputs")
    scanned = call.inputs[states:]
    count: Dim = None
    rows = []
    for fact, axis in zip(scanned, call.attribute("scan_input_axes", [0] * len(scanned)), strict=True):
        row = fact or UNKNOWN
        if isinstance(row.type, TensorType) and row.type.shape:
            shape = list(row.type.shape)
            count = shape.pop(axis)
            row = Fact(TensorType(row.type.dtype, tuple(shape)))
        rows.append(row)
    carried, outputs = _iterate(runner, bodies["body"], [], call.inputs[:states], rows, skip=0)
    axes = call.attribute("scan_output_axes", [0] * (len(outputs) - states))
    stacks = [_stacked(fact, count, axis) for fact, axis in zip(outputs[states:], axes, strict=True)]
    return Outcome((*carried, *stacks))


def _sequence_map(runner: Runner, call: Call, bodies: dict[str, Body]) -> Outcome:
    facts = [fact or UNKNOWN for fact in call.inputs]
    inputs = [Fact(fact.type.element) if isinstance(fact.type, SequenceType) else fact for fact in facts]
    outputs, _ = runner.run(bodies["body"], inputs, None)
    return Outcome(tuple(Fact(SequenceType(shapeless(fact.type))) for fact in outputs))


def control_rule(call: Call) -> Callable[[Runner, Call, dict[str, Body]], Outcome] | None:
    if call.operation.domain or (call.operation.name == "Scan" and call.version < 9):  # the first Scan had a batch
        return None
    return {"If": _if, "Loop": _loop, "Scan": _scan, "SequenceMap": _sequence_map}.get(call.operation.name)
