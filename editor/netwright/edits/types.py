"""Setting the types and shapes of values, and binding symbols."""

import numbers
from collections import Counter
from collections.abc import Mapping
from typing import Any

from netwright import ops
from netwright.edits import constants, literals, names
from netwright.edits.history import Step
from netwright.edits.stale.erasing import store
from netwright.edits.stale.inference import thorough
from netwright.errors import EditError
from netwright.graph import Dim, Model, Shape, TensorType, Type, Value, format_shape
from netwright.graph.types import element_type, format_dim, is_known, shape_of, with_dtype, with_shape
from netwright.text import printable, quoted, shorten


def type_from(name: str, given: str | Type, shape: Any = None) -> Type:
    """The type that `given` is or spells, for the value of this name."""
    if isinstance(given, str):
        from netwright.ops.parsing import parse_type

        with literals.refusing(f"Cannot set the type of {quoted(name)}"):
            given = parse_type(given)
    if not isinstance(given, Type):
        raise EditError(f"A type is text such as float32[1, 3], not {type(given).__name__}.")
    if dtype := element_type(given):
        literals.dtype_named(dtype)
    return with_shape(given, _shape_from(name, shape_of(given) if shape is None else shape))


def _shape_from(name: str, given: Any) -> Shape | None:
    if isinstance(given, str):
        from netwright.ops.parsing import parse_shape

        with literals.refusing(f"Cannot set the shape of {quoted(name)}"):
            given = parse_shape(given)
    if given is not None and not hasattr(given, "__len__"):
        raise EditError(f"A shape is a list of sizes or its text, not {type(given).__name__}.")
    return None if given is None else tuple(map(_dim_from, given))


def _dim_from(given: Any) -> Dim:
    """-1 is how many tools write an unknown size."""
    if given is None or isinstance(given, str):
        names.check_text(given or "", "symbol")
        return given or None
    if not isinstance(given, numbers.Integral) or isinstance(given, bool) or not -1 <= int(given) < 2**63:
        raise EditError(f"A size is a whole number from 0 up, a symbol or None, not {shorten(ascii(given), 40)}.")
    return None if given == -1 else int(given)


def set_type(step: Step, value: Value, type: str | Type) -> None:
    """An element type alone leaves the shape as it is."""
    new = type_from(value.name, type)
    if isinstance(type, str) and new == TensorType(type.strip()) and isinstance(value.type, TensorType):
        new = with_dtype(value.type, type.strip())
    set_declared(step, value, new)
    step.label = f"Set the type of {quoted(value.name)} to {shorten(printable(str(new)), 40)}"


def set_shape(step: Step, value: Value, shape: Any) -> None:
    new = _shape_from(value.name, shape)
    present = value.type or thorough(step.model).type_of(value)
    if present is None:
        raise EditError(f"The element type of {quoted(value.name)} is not known; set its whole type instead.")
    set_declared(step, value, with_shape(present, new))
    shown = "unknown" if new is None else shorten(printable(format_shape(new)), 40)
    step.label = f"Set the shape of {quoted(value.name)} to {shown}"


def set_declared(step: Step, value: Value, new: Type | None) -> None:
    tensor = ops.constant_of(step.model, value)
    if tensor and not constants.admits(new, tensor):
        raise EditError(f"{quoted(value.name)} holds data of type {tensor.type}; replace the data to change that.")
    old = value.declared_type
    if new == old:
        return
    if value in value.graph.inputs:
        was, now = shape_of(old), shape_of(new)
        if value.graph is step.model.graph and was is not None and now is not None and len(was) == len(now):
            _substitute(step, _renamed_symbols(step.model, value, was, now), inputs=False)
            if all(dim == other for dim, other in zip(was, now, strict=True) if isinstance(dim, int) and dim >= 0):
                step.retyped[value] = old and with_shape(old, now)  # sizes that held for any input still hold
        step.retyped.setdefault(value, old)
    store(step, value, new)


def _renamed_symbols(model: Model, value: Value, was: Shape, now: Shape) -> dict[Dim, Dim]:
    """What the symbols of an input become elsewhere. One that also stands for another size becomes unknown."""
    everywhere = Counter(dim for each in model.graph.inputs for dim in shape_of(each.declared_type) or ())
    pairs = Counter(zip(was, now, strict=True))
    return {
        old: new if count == everywhere[old] else None
        for (old, new), count in pairs.items()
        if isinstance(old, str) and is_known(old) and old != new
    }


def bind(step: Step, dims: Mapping[str, Any]) -> None:
    sizes: dict[Dim, Dim] = {symbol: _dim_from(size) for symbol, size in dims.items()}
    symbols = _substitute(step, sizes, inputs=True)
    for symbol in sizes:
        if symbol not in symbols:
            known = shorten(printable(", ".join(symbols)), 200) or "none"
            raise EditError(f"The model has no dimension named {quoted(str(symbol))}; it has {known}.")
    step.label = "Bind " + shorten(
        printable(", ".join(f"{name} = {format_dim(size)}" for name, size in sizes.items())), 60
    )


def _substitute(step: Step, sizes: Mapping[Dim, Dim], inputs: bool) -> dict[str, None]:
    """Replace symbols in all stored types, or all but those of the model's inputs. Returns the symbols met."""
    model = step.model
    symbols: dict[str, None] = {}
    replaced: dict[Type, Type] = {}  # a model has few distinct types
    for value in (value for graph in model.graphs() for value in graph.values()) if sizes else ():
        if (old := value.declared_type) and (inputs or value not in model.graph.inputs):
            if old not in replaced:
                shape = shape_of(old) or ()
                symbols |= {dim: None for dim in shape if isinstance(dim, str)}
                new = tuple(sizes.get(dim, dim) if isinstance(dim, str) else dim for dim in shape)
                replaced[old] = with_shape(old, new) if shape else old
            store(step, value, replaced[old])
    return symbols
