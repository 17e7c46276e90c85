"""Fixing the sizes of the inputs."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from netwright.analysis.shapes.types import resized
from netwright.edits import types
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import TensorType, Type, Value, format_shape
from netwright.graph.types import shape_of, with_shape
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.reading import SIZE_READERS, is_symbol, operator_of
from netwright.jobs.onnx.shapes import revise_stored
from netwright.jobs.onnx.simplifying import simplify_draft
from netwright.jobs.onnx.survey import survey
from netwright.jobs.ports import by_input, is_fixed
from netwright.jobs.reports import Remark
from netwright.text import counted, printable, quoted


def freeze_dimensions(draft: Draft, dims: Mapping[str, int], shapes: Mapping[str, Any], simplify: bool) -> None:
    draft.title = "Freeze dimensions and simplify" if simplify else "Freeze dimensions"
    model = draft.model
    before = {value: value.declared_type for value in model.graph.required_inputs()}
    sizes = dict(dims)
    wanted = by_input(model, shapes)
    frozen = {value: _frozen(value, shape, sizes) for value, shape in wanted.items()}
    for symbol, size in sizes.items():
        if not isinstance(size, Integral) or isinstance(size, bool) or int(size) < 0:
            raise EditError(f"The size for {quoted(str(symbol))} is a whole number from 0 up, not {size!a}.")
    if sizes:
        types.bind(draft.step, sizes)
    for value, type in frozen.items():
        store(draft.step, value, resized(type, lambda dim: sizes.get(dim, dim) if isinstance(dim, str) else dim))
    for value, old in before.items():
        shape = shape_of(value.declared_type)
        if value.declared_type != old and shape is not None:
            draft.changes.append(f"{quoted(value.name)} is now {printable(format_shape(shape))}.")
        if shape is None or not all(map(is_fixed, shape)):
            draft.remarks.append(Remark(f"The input {quoted(value.name)} still has a size that is not fixed."))
    if choosers := " and ".join(quoted(value.name) for value in _choosing_inputs(draft)):
        advice = f"make a constant of {choosers}, on which the branch depends, and freeze with simplifying"
        draft.advice = f" It holds every branch of an If to the new sizes, so {advice}."
    if draft.step.primitives:
        revise_stored(draft, survey(draft, 0.1 if simplify else 1))
    if simplify:
        simplify_draft(draft)


def _choosing_inputs(draft: Draft) -> list[Value]:
    """Those on whose content, as against shape, the condition of an If depends."""
    deciding: set[Value | None] = set()
    for node in reversed(list(draft.nodes())):
        name, feeds = operator_of(node), not deciding.isdisjoint(filter(None, node.outputs))
        if name == "If" or (feeds and name not in SIZE_READERS):
            deciding.update(node.inputs)
    return [value for value in draft.model.graph.required_inputs() if value in deciding]


def _frozen(value: Value, shape: Any, sizes: dict[str, int]) -> Type:
    """A symbol that gets a size here gets it everywhere, by way of `sizes`."""
    name, stored = quoted(value.name), value.declared_type
    if not isinstance(stored, TensorType):
        raise EditError(f"{name} is not a tensor, so it has no shape to freeze.")
    new = shape_of(types.type_from(value.name, stored, shape)) or ()
    old = (None,) * len(new) if stored.shape is None else stored.shape
    if len(old) != len(new):
        raise EditError(f"{name} has {counted(len(old), 'dimension')}, not {len(new)}.")
    for was, now in zip(old, new, strict=True):
        if isinstance(was, str) and isinstance(now, int) and is_symbol(was):
            was = sizes.setdefault(was, now)
        if is_fixed(was) and now not in (was, None):
            raise EditError(f"A dimension of {name} is {was}, so it cannot be frozen at {printable(str(now))}.")
    return with_shape(stored, tuple(now if isinstance(now, int) else was for was, now in zip(old, new, strict=True)))
