"""A model as plain data for the child process, without its large weights.

Values and nodes go by number, so names that are repeated, empty or not UTF-8 cannot confuse any library.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

from onnx import AttributeProto, TensorProto, numpy_helper

from netwright import ops
from netwright.analysis.onnx.facts import Fact, is_followed
from netwright.analysis.shapes.order import dependency_order
from netwright.codecs.onnx import wire
from netwright.codecs.onnx.attributes import encode_attribute
from netwright.codecs.onnx.strings import encode
from netwright.codecs.onnx.types import dtype_code
from netwright.codecs.storage import join
from netwright.errors import DataError
from netwright.graph import DTYPES, Attribute, Graph, Kind, Model, Node, SparseTensor, Tensor, TensorType, Type, Value
from netwright.ops.onnx.domains import canonical, versions
from netwright.progress import Progress

_MAX_ATTRIBUTE_BYTES = 4 << 20
OMITTED = -1
"""The number of an omitted input or output."""

Imports = tuple[tuple[str, int], ...]


class Setting(NamedTuple):
    """An attribute that holds no graph."""

    proto: bytes
    reference: str = ""
    whole: bool = True
    """False if tensor data was left out."""


class Operation(NamedTuple):
    """What a node does. Nodes that do the same share one."""

    domain: str
    name: str
    overload: str
    settings: tuple[tuple[str, Setting], ...]


class Step(NamedTuple):
    node: int
    operation: Operation
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    bodies: tuple[tuple[str, Body], ...]


class Body(NamedTuple):
    """A graph, with its nodes in an order that can run as far as any can, and its Constant nodes as constants."""

    inputs: list[int]
    outputs: list[int]
    constants: list[tuple[int, Fact]]
    steps: list[tuple[Any, ...]]
    """The fields of each `Step`: plain tuples cross to the child several times faster."""


class Definition(NamedTuple):
    """A local function."""

    body: Body
    imports: Imports
    defaults: tuple[tuple[str, Setting], ...]


class Skeleton(NamedTuple):
    graphs: list[Body]
    """The main graph, and then those for training."""
    functions: dict[tuple[str, str, str], Definition]
    imports: Imports
    ir_version: int
    stored: list[Type | None]
    """The type that the file states for each value."""


class Snapshot:
    """A skeleton, with the elements that its numbers stand for. Making it only reads the model."""

    def __init__(self, model: Model, progress: Progress) -> None:
        self._model = model
        self._progress = progress
        self._numbers: dict[Value | None, int] = {None: OMITTED}
        self._facts: dict[Tensor, Fact] = {}
        self._settings: dict[int, tuple[Attribute, Setting]] = {}
        self._operations: dict[Operation, Operation] = {}
        self._stored: list[Type | None] = []
        self.values: list[Value] = []
        self.nodes: list[Node] = []
        graphs = [self._body(graph) for graph in (model.graph, *model.side_graphs)]
        functions = {
            (canonical(each.domain), each.name, each.overload): Definition(
                self._body(each), _imports(each.opsets), self._settings_of(each.defaults)
            )
            for each in reversed(model.functions)
        }
        self.skeleton = Skeleton(graphs, functions, _imports(model.opsets), model.format_version, self._stored)

    def _number(self, value: Value | None) -> int:
        number = self._numbers.get(value)
        if number is None:
            assert value is not None
            number = self._numbers[value] = len(self.values)
            self.values.append(value)
            self._stored.append(value.declared_type)
        return number

    def _body(self, graph: Graph) -> Body:
        body = Body(list(map(self._number, graph.inputs)), list(map(self._number, graph.outputs)), [], [])
        # From IR 4 on, an initializer that is also an input is only its default.
        replaceable = set(graph.inputs) if self._model.format_version >= 4 else set()
        for value in tuple(graph.initializers):
            self._progress(0)
            if value.tensor is not None and not (value in replaceable and value.declared_type):
                fact = self._fact(value.tensor)
                body.constants.append((self._number(value), Fact(fact.type) if value in replaceable else fact))
        order = dependency_order(graph, self._progress).nodes
        for index, node in enumerate(order):
            if not index & 63:
                self._progress(index / len(order) if graph is self._model.graph else 0)
            output = node.outputs[0] if node.op_type == "Constant" and node.outputs else None
            if output and (tensor := ops.constant_of(self._model, output)):
                body.constants.append((self._number(output), self._fact(tensor)))
            else:
                body.steps.append(self._step(node))
        return body

    def _step(self, node: Node) -> tuple[Any, ...]:
        number = len(self.nodes)
        self.nodes.append(node)
        attributes = node.attributes
        operation = Operation(canonical(node.domain), node.op_type, node.overload, self._settings_of(attributes))
        graphs = [each for each in attributes if each.kind.item is Kind.GRAPH] if node.subgraphs else ()
        return (
            number,
            self._operations.setdefault(operation, operation),
            tuple(map(self._number, node.inputs)),
            tuple(map(self._number, node.outputs)),
            tuple([(each.name, self._body(graph)) for each in graphs for graph in each.items]),
        )

    def _settings_of(self, attributes: tuple[Attribute, ...]) -> tuple[tuple[str, Setting], ...]:
        for each in attributes:
            if id(each) not in self._settings and each.kind.item is not Kind.GRAPH:
                self._settings[id(each)] = each, _setting(each)  # holding it keeps its id its own
        return tuple([(each.name, self._settings[id(each)][1]) for each in attributes if id(each) in self._settings])

    def _fact(self, tensor: Tensor) -> Fact:
        if tensor not in self._facts:
            self._facts[tensor] = _read(tensor)
        return self._facts[tensor]


def _read(tensor: Tensor) -> Fact:
    """Operators see a sparse tensor as a dense one."""
    items = None
    if is_followed(tensor.dtype, tensor.size):
        with suppress(DataError):
            items = tuple(tensor.elements(0, tensor.size).tolist())
    return Fact(TensorType(tensor.dtype, tensor.shape), items)


def _imports(opsets: Imports) -> Imports:
    return tuple(versions(opsets).items())


def _setting(attribute: Attribute) -> Setting:
    whole = attribute.kind.item is not Kind.SPARSE_TENSOR

    def encode_tensor(tensor: Tensor, template: object) -> bytes:
        nonlocal whole
        if isinstance(tensor, SparseTensor):
            return b""
        if tensor.dtype in DTYPES and tensor.nbytes <= _MAX_ATTRIBUTE_BYTES:
            with suppress(DataError):
                array = tensor.numpy()
                if tensor.dtype == "string":
                    array.flat[:] = [encode(each) for each in array.flat]
                return numpy_helper.from_array(array).SerializeToString()
        whole = False
        return TensorProto(data_type=dtype_code(tensor.dtype), dims=tensor.shape).SerializeToString()

    try:
        proto = join(wire.chunks(encode_attribute(attribute, encode_tensor)))
    except DataError:
        return Setting(AttributeProto().SerializeToString(), whole=False)
    return Setting(proto, attribute.reference, whole)
