"""What each box says, and so how large it is."""

from __future__ import annotations

import math
from collections.abc import Iterable, Set
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from netwright import ops
from netwright.analysis.groups import Group
from netwright.errors import DataError
from netwright.graph import DTYPES, Attribute, Graph, Kind, Model, Node, Tensor, TensorType, Value, format_shape
from netwright.ops.specs import parameter_at
from netwright.text import counted, printable, shorten
from netwright.ui.diagram.fonts import Font

TITLE_HEIGHT = 26
ROW_HEIGHT = 16
PADDING = 9
ROW_GAP = 5
MARK_WIDTH = 16
"""The room for the plus or minus of a group."""

_MOST_ROWS = 8
_MOST_ITEMS = 8
_LONGEST_TEXT = 30


class Look(IntEnum):
    NODE = auto()
    INPUT = auto()
    OUTPUT = auto()
    WEIGHT = auto()
    OUTER = auto()
    """A value from an outer graph, or from a node that the view leaves out."""
    MISSING = auto()
    GROUP = auto()
    FOLD = auto()
    FRAME = auto()
    """An open group."""


_TERMINAL_NOTES = {Look.OUTER: "from outside", Look.MISSING: "not defined"}


class Row(NamedTuple):
    label: str
    text: str
    port: int = -1
    """The input that this row shows, if any."""
    inner: int = -1
    """Which of the node's `inner_graphs` this row leads into, if any."""


class Face(NamedTuple):
    """Boxes that look alike share a face, and the canvas draws it once."""

    look: Look
    title: str
    note: str
    category: str
    rows: tuple[Row, ...]
    size: tuple[float, float]


class Terminal(NamedTuple):
    """The box of a value that no drawn node yields or takes. Many that serve one closed group share a box."""

    look: Look
    values: tuple[Value, ...]


@lru_cache(maxsize=8192)
def _face(look: Look, title: str, note: str = "", category: str = "", rows: tuple[Row, ...] = ()) -> Face:
    title, note = shorten(printable(title), 40), shorten(printable(note), 44)
    height = TITLE_HEIGHT
    if look is Look.NODE:
        rows_width = max(
            (Font.ROW_LABEL.width(row.label) + ROW_GAP + Font.ROW.width(row.text) for row in rows), default=0
        )
        width = max(Font.TITLE.width(title), rows_width, 32)
        height += len(rows) * ROW_HEIGHT + (4 if rows else 0)
    elif look in (Look.GROUP, Look.FOLD):
        width = max(Font.GROUP.width(title), Font.ROW.width(note), 90) + MARK_WIDTH + 4
        height += ROW_HEIGHT + (8 if look is Look.FOLD else 2)
    elif look is Look.FRAME:
        width = Font.GROUP.width(title) + MARK_WIDTH + 4
    else:
        width = Font.TITLE.width(title) + (Font.ROW.width(note) + ROW_GAP if note else 0) + 6
    return Face(look, title, note, category, rows, (math.ceil(width / 2 + PADDING) * 2.0, float(height)))


def group_face(group: Group, is_open: bool, growth: int) -> Face:
    if is_open:
        return _face(Look.FRAME, group.title, group.kind)
    note = " · ".join(filter(None, (group.kind, counted(group.node_count + growth, "node"))))
    return _face(Look.FOLD if group.repeat > 1 else Look.GROUP, group.title, note)


def captioned(face: Face, module: str) -> Face:
    """The face of a node that is a whole module, such as `lm_head`, and stands among groups."""
    rows = (Row(_label(module), ""), *face.rows)
    return _face(face.look, face.title, face.note, face.category, rows) if module else face


def terminal_face(terminal: Terminal) -> Face:
    look, values = terminal
    if len(values) > 1:
        return _face(look, values[0].name, f"and {len(values) - 1:,} more")
    stated = values[0].type
    note = _TERMINAL_NOTES.get(look)
    return _face(look, values[0].name, note or (stated.dtype if isinstance(stated, TensorType) else ""))


def inner_graphs(model: Model, node: Node) -> list[tuple[str, Graph]]:
    """The graphs that one can go into from `node`, each with a label."""
    if node.subgraphs:
        return [(each.name, graph) for each in node.attributes if each.kind.item is Kind.GRAPH for graph in each.items]
    function = model.function_of(node) if model.functions else None
    return [("function", function)] if function else []


class NodeFaces:
    """The faces of one model's nodes, remembered until the nodes change."""

    def __init__(self, model: Model, names: bool = False, attributes: bool = False) -> None:
        self._model = model
        self.names = names
        self.attributes = attributes
        self._faces: dict[Node, Face] = {}
        self._constants: dict[Node, Tensor | None] = {}
        self._tensor_texts: dict[Tensor, str] = {}

    def without(self, nodes: Iterable[Node]) -> NodeFaces:
        """A copy that has forgotten `nodes`. An abandoned worker may still be filling this one."""
        copy = NodeFaces(self._model, self.names, self.attributes)
        copy._faces, copy._constants = dict(self._faces), dict(self._constants)
        for node in nodes:
            copy._faces.pop(node, None)
            copy._constants.pop(node, None)
        return copy

    def constant(self, value: Value) -> Tensor | None:
        """The tensor of a value that is drawn as a row inside the nodes that use it."""
        producer = value.producer
        if producer is None or producer.inputs:
            return value.tensor
        if producer not in self._constants:
            self._constants[producer] = ops.constant_of(self._model, value)
        return self._constants[producer]

    def of(self, node: Node, hidden: Set[Node] = frozenset()) -> Face:
        """Inputs that come from `hidden` nodes become rows."""
        if hidden and any(value and value.producer in hidden for value in node.inputs):
            return self._make(node, hidden)
        face = self._faces.get(node)
        if face is None:
            face = self._faces[node] = self._make(node, frozenset())
        return face

    def _make(self, node: Node, hidden: Set[Node]) -> Face:
        rows = [Row("", shorten(printable(node.name), 44))] if self.names and node.name else []
        spec = ops.spec_of(self._model, node)
        required = spec.input_counts.start if spec else 0
        for port, value in enumerate((*node.inputs, *[None] * (required - len(node.inputs)))):
            if value is None:
                parameter = parameter_at(spec.inputs, port) if spec else None
                if parameter and parameter.arity is not ops.Arity.OPTIONAL:
                    rows.append(Row(_input_label(spec, port), "not connected", port))
                continue
            tensor = self.constant(value)
            if tensor is not None or value.producer in hidden:
                text = "from shapes" if tensor is None else self._tensor_text(tensor)
                rows.append(Row(_input_label(spec, port), text, port))
        if not node.inputs and node.outputs and node.outputs[0] and (own := self.constant(node.outputs[0])):
            rows.append(Row("value", self._tensor_text(own)))
        elif self.attributes:
            rows += (
                Row(_label(each.name), _attribute_text(each))
                for each in node.attributes
                if each.kind.item is not Kind.GRAPH
            )
        if len(rows) > _MOST_ROWS:
            rows[_MOST_ROWS - 1 :] = [Row("", f"and {len(rows) - _MOST_ROWS + 1:,} more")]
        if not self.attributes and (activation := ops.fused_into(self._model, node)):
            rows.append(Row("then", _label(activation)))
        for index, (label, graph) in enumerate(inner_graphs(self._model, node)[:_MOST_ROWS]):
            size = sum(len(each.nodes) for each in graph.walk())
            rows.append(Row(_label(label), f"{counted(size, 'node')} ›", inner=index))
        return _face(Look.NODE, node.op_type, "", ops.category_of(self._model, node), tuple(rows))

    def _tensor_text(self, tensor: Tensor) -> str:
        if tensor not in self._tensor_texts:
            self._tensor_texts[tensor] = _tensor_text(tensor)
        return self._tensor_texts[tensor]


def _label(name: str) -> str:
    return shorten(printable(name), 20)


@lru_cache(maxsize=4096)
def _input_label(spec: ops.OperatorSpec | None, port: int) -> str:
    name = spec.input_name(port) if spec else f"[{port}]"
    return _label(name[name.index("[") :] if name.endswith("]") and "[" in name else name)


def _tensor_text(tensor: Tensor) -> str:
    """The values of a small tensor, and the shape of any other."""
    if len(tensor.shape) <= 1 and tensor.size <= _MOST_ITEMS and not tensor.location:
        try:
            items = _items_text(tensor.elements(0, tensor.size).tolist())
        except DataError:
            items = ""
        if (items or not tensor.size) and len(items) <= _LONGEST_TEXT:
            return f"= [{items}]" if tensor.shape else f"= {items}"
    shape = shorten(format_shape(tensor.shape), _LONGEST_TEXT)
    return shape if tensor.dtype == "float32" or tensor.dtype not in DTYPES else f"{shape} {tensor.dtype}"


def _attribute_text(attribute: Attribute) -> str:
    if attribute.reference:
        return shorten(printable(f"= @{attribute.reference}"), _LONGEST_TEXT)
    if isinstance(attribute.value, Tensor):
        return _tensor_text(attribute.value)
    if len(attribute.items) > _MOST_ITEMS:
        return counted(len(attribute.items), "item")
    items = shorten(_items_text(attribute.items), _LONGEST_TEXT)
    return f"= [{items}]" if attribute.kind.is_list else f"= {items}"


def _items_text(items: Iterable[object]) -> str:
    return ", ".join(map(_item_text, items))


def _item_text(item: object) -> str:
    if isinstance(item, float):
        return f"{item:.5g}"
    if isinstance(item, int) and abs(item) >= 2**63 - 1:  # how a slice says "to the end"
        return {2**63 - 1: "max", -(2**63): "min", 1 - 2**63: "-max"}.get(item, str(item))
    return printable(shorten(str(item), 2 * _LONGEST_TEXT))
