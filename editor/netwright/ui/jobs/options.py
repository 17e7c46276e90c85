"""What each job asks before it runs. The answers are the arguments of its method, or None for Cancel."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any, TypeVar

from PySide6.QtWidgets import QComboBox, QWidget

from netwright import api
from netwright.edits import literals
from netwright.errors import EditError
from netwright.graph import Model, Shape, TensorType, Value
from netwright.graph.types import format_dim
from netwright.jobs import ports
from netwright.ops.catalog import editing_rules
from netwright.ops.parsing import parse_shape
from netwright.text import quoted
from netwright.ui.form_dialog import FormDialog

Options = dict[str, Any]
Key = TypeVar("Key")


def _chosen(likely: Mapping[Key, Any], boxes: Mapping[Key, QComboBox]) -> dict[Key, Any]:
    """What has no row stays as it was suggested."""
    answers = {**likely, **{key: box.currentData() for key, box in boxes.items()}}
    return {key: answer for key, answer in answers.items() if answer is not None}


def make_batch_dynamic(parent: QWidget, model: Model) -> Options | None:
    likely = ports.likely_batch_axes(model)
    form = FormDialog(parent, "Make the batch dynamic", "Choose the dimension of each input that is the batch.")
    name = form.text("Name of the batch", "batch")
    boxes = {}
    for value in form.first_of(model.graph.required_inputs(), "input", "get a batch if they match the first"):
        if shape := ports.tensor_shape(value):
            choices = {at: f"Dimension {at}, which is {format_dim(dim)}" for at, dim in enumerate(shape)}
            boxes[value] = form.choice(value.name, {**choices, None: "No batch"}, likely.get(value))

    def read() -> Options:
        axes = _chosen(likely, boxes)
        if not axes:
            raise EditError("At least one input needs a batch.")
        return {"name": name.text().strip(), "axes": {} if axes == likely else {v.name: at for v, at in axes.items()}}

    return form.ask("Make Dynamic", read)


def freeze_dimensions(parent: QWidget, model: Model) -> Options | None:
    """A symbol is asked for once. An input with a size that has no symbol is asked for whole."""
    inputs = [value for value in model.graph.required_inputs() if isinstance(value.type, TensorType)]
    dims = (dim for value in inputs for dim in ports.tensor_shape(value))
    symbols = dict.fromkeys(dim for dim in dims if isinstance(dim, str) and dim.isidentifier())
    nameless = [value for value in inputs if _has_nameless_size(value, symbols)]
    if not symbols and not nameless:
        raise EditError("Every size of the model's inputs is fixed already.")
    form = FormDialog(
        parent, "Freeze dimensions", "Give a number for each size that is to be fixed. The others stay free."
    )
    sizes = {symbol: form.text(symbol, "", "stays free") for symbol in form.first_of([*symbols], "size", "stay free")}
    listed = form.first_of(nameless, "input", "keep their shapes")
    shown = {value: ", ".join(_shown(dim, symbols) for dim in ports.tensor_shape(value)) for value in listed}
    shapes = {value: form.text(value.name, text, "1, 3, 224, 224") for value, text in shown.items()}
    simplify = form.switch("Simplify afterwards", True)

    def read() -> Options:
        dims = {symbol: _number(quoted(symbol), each.text()) for symbol, each in sizes.items() if each.text().strip()}
        edited = {
            value.name: _shape(value, each.text()) for value, each in shapes.items() if each.text() != shown[value]
        }
        if not dims and not edited:
            raise EditError("Give a number for at least one size.")
        return {"dims": dims, "shapes": edited, "simplify": simplify.isChecked()}

    return form.ask("Freeze", read)


def _has_nameless_size(value: Value, symbols: Container[str]) -> bool:
    shape = value.type.shape if isinstance(value.type, TensorType) else ()
    return shape is None or any(not ports.is_fixed(dim) and dim not in symbols for dim in shape)


def _shown(dim: int | str | None, symbols: Container[str]) -> str:
    return str(dim) if ports.is_fixed(dim) or dim in symbols else "?"


def _shape(value: Value, text: str) -> Shape:
    with literals.refusing(f"Cannot read the shape of {quoted(value.name)}"):
        return parse_shape(text)


def _number(what: str, text: str) -> int:
    text = text.strip()
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise EditError(f"{what} needs a whole number, not {quoted(text)}.")
    return int(text)


def convert_opset(parent: QWidget, model: Model) -> Options | None:
    same = editing_rules(model.format).same_domain
    now = max((version for domain, version in model.opsets if same(domain, "")), default=0)
    return _version(parent, "opset", now, "Nodes whose operator differs there are rewritten.")


def convert_ir_version(parent: QWidget, model: Model) -> Options | None:
    return _version(parent, "IR version", model.format_version, "It says which runtimes can read the file.")


def _version(parent: QWidget, noun: str, now: int, note: str) -> Options | None:
    form = FormDialog(parent, f"Convert the {noun}", f"The model's {noun} is {now}. {note}")
    field = form.text(f"New {noun}", str(now))
    return form.ask("Convert", lambda: {"version": _number(f"The {noun}", field.text())})


def convert_to_float16(parent: QWidget, model: Model) -> Options | None:
    note = "Weights take half the room, and results change a little. Nodes that need float32 keep it."
    form = FormDialog(parent, "Convert to float16", note)
    keep = form.switch("Keep the types of the inputs and outputs", True)
    return form.ask("Convert", lambda: {"keep_io_types": keep.isChecked()})


def merge(parent: QWidget, model: Model, other: api.Document) -> Options | None:
    likely = ports.likely_connections(model, other.model)
    sources = {value.name: f"{value.name}   {value.type or ''}" for value in model.graph.outputs}
    sources = sources | {value.name: f"The input {value.name}" for value in model.graph.required_inputs()} | sources
    form = FormDialog(
        parent, "Merge", "Choose what feeds each input of the other model. Its outputs are added to this one's."
    )
    choices = sources | {None: "Nothing: it stays an input"}
    listed = form.first_of(other.model.graph.required_inputs(), "input", "are connected by name, or stay inputs")
    boxes = {value.name: form.choice(value.name, choices, likely.get(value.name)) for value in listed}
    keep = form.switch("Keep the connected outputs as outputs", False)

    def read() -> Options:
        connections = _chosen(likely, boxes)
        if not connections:
            raise EditError("Connect at least one input.")
        return {"other": other, "connections": connections, "keep_outputs": keep.isChecked()}

    return form.ask("Merge", read)
