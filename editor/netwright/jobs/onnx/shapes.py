"""The jobs that change only stored shapes, and bringing those up to date after any other."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from netwright.analysis.shapes import infer_types
from netwright.analysis.shapes.types import has_rank, is_typed, resized
from netwright.edits import types
from netwright.edits.stale.erasing import store, without_sizes
from netwright.errors import EditError
from netwright.graph import Function, TensorType, Type, Value, format_shape
from netwright.graph.types import shape_of, with_shape
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.simplifying import simplify_draft
from netwright.jobs.onnx.survey import Survey, is_symbol, operator_of, survey
from netwright.jobs.ports import input_named, is_fixed
from netwright.jobs.reports import Remark
from netwright.text import counted, printable, quoted


def freeze_dimensions(draft: Draft, dims: Mapping[str, int], shapes: Mapping[str, Any], simplify: bool) -> None:
    draft.title = "Freeze dimensions and simplify" if simplify else "Freeze dimensions"
    model = draft.model
    before = {value: value.declared_type for value in model.graph.required_inputs()}
    sizes = dict(dims)
    wanted = {input_named(model, name): shape for name, shape in shapes.items()}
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
        if name == "If" or (feeds and name not in ("Shape", "Size")):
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


def revise_stored(draft: Draft, found: Survey, loosened: bool = False) -> None:
    """Bring the stored shapes up to date. If the inputs were `loosened`, a size stays only if inference confirms it."""
    revised = 0
    for value in _computed(draft):
        stored = value.declared_type
        old, inferred = shape_of(stored), shape_of(found.types.get(value))
        if stored is None or old is None:
            continue
        if isinstance(stored, TensorType) and inferred is not None and len(inferred) == len(old):
            pairs = zip(old, inferred, strict=True)
            new: Type = with_shape(
                stored, tuple(b if is_fixed(b) or (loosened and is_fixed(a)) else a for a, b in pairs)
            )
        else:
            new = without_sizes(draft.model, value, stored) if loosened else stored
        revised += new != stored
        store(draft.step, value, new)
    draft.count(revised, "stored shape", "Brought {} up to date.")


def store_shapes(draft: Draft) -> None:
    draft.title = "Write the inferred shapes"
    model = draft.model
    inferred = infer_types(model, draft.progress)
    written, unknown = 0, []
    for value in _computed(draft):
        if value.producer is None or isinstance(value.graph.root, Function):  # there each call may have other shapes
            continue
        type = inferred.get(value)
        if not has_rank(type) and all(has_rank(inferred.get(each)) for each in value.producer.inputs if each):
            unknown.append(value.producer)
        if type is not None and is_typed(type):
            new = _completed(value.declared_type, type, value in model.graph.outputs)
            written += new != value.declared_type
            store(draft.step, value, new)
    draft.count(written, "value", "Wrote the types and shapes of {}.")
    draft.remarks += (draft.about(node, "gives a value whose shape is not known.") for node in dict.fromkeys(unknown))


def _completed(stored: Type | None, inferred: Type, is_output: bool) -> Type:
    """Symbols that the file has are kept. A number that nothing confirms is kept only where callers rely on it."""
    old, new = shape_of(stored), shape_of(inferred)
    if new is None:
        return with_shape(inferred, old)
    if old is None or len(old) != len(new):
        return inferred
    kept = (isinstance(a, str) or (is_output and b is None) for a, b in zip(old, new, strict=True))
    return with_shape(
        inferred, tuple(a if keep and not is_fixed(b) else b for a, b, keep in zip(old, new, kept, strict=True))
    )


def _computed(draft: Draft) -> list[Value]:
    """The values whose shapes follow from others'."""
    model = draft.model
    given = {*model.graph.inputs, *(value for graph in model.side_graphs for value in graph.inputs)}
    found = []
    for graph in model.graphs():
        for value in graph.values():
            draft.progress(0)
            if value not in given and value.tensor is None and not draft.constant(value):
                found.append(value)
    return found
