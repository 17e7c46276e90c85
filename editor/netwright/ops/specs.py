"""The description of an operator, from which forms and checks are generated."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from netwright.graph import Kind


class Category(StrEnum):
    """The families that the picture tells apart by colour."""

    LAYER = "layer"
    ATTENTION = "attention"
    ACTIVATION = "activation"
    NORMALIZATION = "normalization"
    POOL = "pool"
    MATH = "math"
    SHAPE = "shape"
    DATA = "data"
    QUANTIZATION = "quantization"
    CONSTANT = "constant"
    CONTROL = "control"
    OTHER = "other"


class Arity(Enum):
    """How many values a formal parameter stands for. Only the last one can be variadic."""

    SINGLE = "single"
    OPTIONAL = "optional"
    VARIADIC = "variadic"


class Role(Enum):
    """What an integer means, where its kind does not say."""

    PLAIN = "plain"
    BOOL = "bool"
    DTYPE = "dtype"
    AXIS = "axis"
    """An axis of the node's first input, counted from the end when negative."""


class Parameter(NamedTuple):
    """A formal input or output."""

    name: str
    arity: Arity
    types: tuple[str, ...] = ()
    """The allowed types, spelt as `str(Type)` spells them without a shape. Empty allows any."""
    type_variable: str = ""
    """Parameters that share one have the same type."""
    doc: str = ""
    is_vector: bool = False
    """Whether it must have one dimension, so that a typed `3` can only mean `[3]`."""


class AttributeSpec(NamedTuple):
    """A formal attribute. In a list, the choices and the range apply to each item."""

    name: str
    kind: Kind
    """`Kind.UNKNOWN` allows any."""
    required: bool = False
    default: Any = None
    doc: str = ""
    role: Role = Role.PLAIN
    choices: Mapping[int | str, str] = MappingProxyType({})
    """The values to offer, each with its label."""
    tolerated: frozenset[int | str] = frozenset()
    """Values that are not offered, but that a runtime takes."""
    exhaustive: bool = True
    """False when the choices are only suggestions."""
    ignore_case: bool = False
    minimum: int | None = None
    maximum: int | None = None
    alternative: str = ""
    """An unlisted attribute that does in place of this required one."""


class OperatorSpec(ABC):
    """One version of an operator. All but its identity is worked out on first use."""

    def __init__(self, name: str, domain: str, since_version: int, deprecated: bool = False) -> None:
        self.name = name
        self.domain = domain
        """As a node would spell it, so "" for a format's default domain."""
        self.since_version = since_version
        """0 for a local function, which has no versions."""
        self.deprecated = deprecated

    @property
    @abstractmethod
    def doc(self) -> str:
        """Markdown."""

    @property
    @abstractmethod
    def inputs(self) -> tuple[Parameter, ...]: ...

    @property
    @abstractmethod
    def outputs(self) -> tuple[Parameter, ...]: ...

    @property
    @abstractmethod
    def attributes(self) -> Mapping[str, AttributeSpec]:
        """By name, in the order of a form."""

    @property
    @abstractmethod
    def input_counts(self) -> range:
        """How many inputs a node may have, omitted ones included."""

    @property
    @abstractmethod
    def output_counts(self) -> range: ...

    def takes_unlisted(self, name: str) -> bool:
        """Whether a node may have an attribute of this name although `attributes` has none."""
        return False

    def input_name(self, position: int) -> str:
        """`W`, or `inputs[2]` for a variadic one, or `input 7` beyond the last."""
        return _name_at(self.inputs, position, "input")

    def output_name(self, position: int) -> str:
        return _name_at(self.outputs, position, "output")

    def __repr__(self) -> str:
        return f"<OperatorSpec {self.domain}:{self.name}-{self.since_version}>"


UNBOUNDED = 2**31
"""Where the counts of a variadic operator stop."""


def parameter_at(parameters: tuple[Parameter, ...], position: int) -> Parameter | None:
    """The formal parameter that the value at `position` is given for."""
    if 0 <= position < len(parameters):
        return parameters[position]
    return parameters[-1] if position > 0 and parameters and parameters[-1].arity is Arity.VARIADIC else None


def _name_at(parameters: tuple[Parameter, ...], position: int, noun: str) -> str:
    parameter = parameter_at(parameters, position)
    if parameter is None or not parameter.name:
        return f"{noun} {position}"
    if parameter.arity is Arity.VARIADIC:
        return f"{parameter.name}[{position - len(parameters) + 1}]"
    return parameter.name
