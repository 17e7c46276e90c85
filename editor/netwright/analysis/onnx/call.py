"""One operator applied to what is known of its inputs."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from onnx import (
    AttributeProto,
    GraphProto,
    NodeProto,
    TensorProto,
    TypeProto,
    ValueInfoProto,
    defs,
    helper,
    numpy_helper,
)

from netwright.analysis.onnx.facts import Fact, dtype_of, shape_of
from netwright.analysis.onnx.snapshot import Imports, Operation
from netwright.analysis.shapes.types import is_typed
from netwright.codecs.onnx.types import encode_type
from netwright.graph import Array, Shape
from netwright.ops import OperatorSpec
from netwright.ops.onnx import domains, find


class Conflict(NamedTuple):
    """Why a node cannot run. It concerns the whole model if the node is `OMITTED`."""

    node: int
    message: str
    certain: bool = True
    """False if the model may run all the same."""


class Outcome(NamedTuple):
    outputs: tuple[Fact, ...]
    conflict: str = ""
    """Why the operator cannot take its inputs."""
    tolerated: bool = False
    """Whether only the standard objects, and onnxruntime does not."""
    doomed: bool = False
    """Whether every run fails in one of its subgraphs."""
    alternatives: tuple[tuple[Fact, ...], ...] = ()
    """Each run has one of these outputs, which say more than `outputs` can."""


class UnknownError(Exception):
    """A rule asked for something that is not known, and so has nothing to say."""


class ConflictError(Exception):
    """The operator cannot take these inputs on any run. The message is the rest of a sentence."""


class Call:
    """None among the inputs is an omitted one. `outputs` says which outputs are asked for."""

    def __init__(
        self, operation: Operation, imports: Imports, inputs: tuple[Fact | None, ...], outputs: tuple[bool, ...]
    ) -> None:
        self.operation = operation
        self.imports = imports
        self.inputs = inputs
        self.outputs = outputs

    @cached_property
    def version(self) -> int:
        """The opset of the operator's domain. Runtimes take a domain that is not imported at its latest."""
        domain = self.operation.domain
        latest = defs.C.schema_version_map().get(domain, (1, 1))[1]
        version = dict(self.imports).get(domain, latest)
        return max(0, min(version, latest if domain in domains.STANDARD else 2**31 - 1))

    @cached_property
    def schema(self) -> defs.OpSchema | None:
        domain, name = self.operation.domain, self.operation.name
        known = domain in domains.STANDARD and name.isascii() and defs.has(name, self.version, domain)
        return defs.get_schema(name, self.version, domain) if known else None

    @cached_property
    def spec(self) -> OperatorSpec | None:
        """Unlike `schema`, it covers onnxruntime's own operators too."""
        return find(self.operation.domain, self.operation.name, self.imports)

    @cached_property
    def attributes(self) -> dict[str, AttributeProto]:
        found = {}
        for name, setting in self.operation.settings:
            if name.isascii() and (self.schema is None or name in self.schema.attributes):
                found[name] = AttributeProto.FromString(setting.proto)
                found[name].name = name  # it may have come from a function's caller
        return found

    @property
    def typed(self) -> bool:
        return all(fact is None or is_typed(fact.type) for fact in self.inputs)

    def node(self) -> NodeProto:
        """With values named by position, as `i0` and `o0`."""
        return NodeProto(
            op_type=self.operation.name,
            domain=self.operation.domain,
            input=["" if fact is None else f"i{index}" for index, fact in enumerate(self.inputs)],
            output=[f"o{index}" if wanted else "" for index, wanted in enumerate(self.outputs)],
            attribute=self.attributes.values(),
        )

    def graph(self) -> GraphProto:
        """A graph of this node alone."""
        node, constants = self.node(), self.constants()
        inputs = [ValueInfoProto(name=name, type=type) for name, type in self.types().items() if name not in constants]
        outputs = [ValueInfoProto(name=name) for name in node.output if name]
        return GraphProto(name="g", node=[node], input=inputs, output=outputs, initializer=constants.values())

    def types(self) -> dict[str, TypeProto]:
        return {name: TypeProto.FromString(encode_type(fact.type)) for name, fact in self.given().items()}

    def given(self) -> dict[str, Fact]:
        return {f"i{index}": fact for index, fact in enumerate(self.inputs) if fact is not None}

    def constants(self) -> dict[str, TensorProto]:
        """The inputs whose whole content is known."""
        return {
            name: numpy_helper.from_array(np.array(fact.items, dtype_of(fact)).reshape(fixed_shape(fact)), name)
            for name, fact in self.given().items()
            if fact.items is not None and is_concrete(fact.items)
        }

    def attribute(self, name: str, default: Any = None) -> Any:
        return helper.get_attribute_value(self.attributes[name]) if name in self.attributes else default

    def input(self, index: int) -> Fact | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def shape(self, index: int) -> Shape:
        shape = shape_of(self.input(index))
        if shape is None:
            raise UnknownError
        return shape

    def items(self, index: int) -> tuple[Any, ...]:
        """The content of an input, with None for each item that is not known."""
        fact = self.input(index)
        if fact is not None and fact.items is not None:
            return fact.items
        shape = self.shape(index)
        count = shape[0] if len(shape) == 1 else None if shape else 1
        if not isinstance(count, int) or count > 64:
            raise UnknownError
        return (None,) * count

    def array(self, index: int) -> Array:
        return np.array(self.items(index), object).reshape(fixed_shape(self.input(index)))

    def argument(self, index: int, name: str, default: Any = None) -> Any:
        """A list that is an attribute in older opsets and an input in newer ones."""
        return self.attribute(name, default) if self.input(index) is None else self.items(index)

    def numbers(self, index: int, name: str = "", default: Any = None) -> Any:
        """An `argument` that is of no use unless all of it is known."""
        items = self.argument(index, name, default)
        if items is not None and not is_concrete(items):
            raise UnknownError
        return items


def is_concrete(items: Any) -> bool:
    return all(isinstance(item, int | float) for item in items)


def fixed_shape(fact: Fact | None) -> tuple[int, ...]:
    shape = shape_of(fact)
    if shape is None or not is_concrete(shape):
        raise UnknownError
    return shape  # type: ignore[return-value]
