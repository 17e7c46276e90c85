"""The attributes of nodes."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from netwright.graph.elements import Graph


class Kind(Enum):
    """What an attribute holds. The value is the name that users see."""

    INT = "int"
    FLOAT = "float"
    STRING = "string"
    TENSOR = "tensor"
    SPARSE_TENSOR = "sparse tensor"
    GRAPH = "graph"
    TYPE = "type"
    INTS = "ints"
    FLOATS = "floats"
    STRINGS = "strings"
    TENSORS = "tensors"
    SPARSE_TENSORS = "sparse tensors"
    GRAPHS = "graphs"
    TYPES = "types"
    UNKNOWN = "unknown"

    @cached_property
    def is_list(self) -> bool:
        return self.value.endswith("s")

    @cached_property
    def item(self) -> "Kind":
        """The kind of a list's items; any other kind is its own."""
        return Kind(self.value.removesuffix("s"))


@dataclass(frozen=True, slots=True)
class Attribute:
    """An immutable attribute, which nodes may share.

    `value` is an int, a float, a str, a `Tensor`, a `Graph` or a `Type`, or for a list kind a tuple of these. Bytes
    that are not UTF-8 are held as `surrogateescape` holds them. It is None for a reference and for an unknown kind.
    """

    name: str
    kind: Kind
    value: Any
    reference: str = ""
    """Inside a function: the name of the function's attribute that this one takes its value from."""
    source: object = field(default=None, compare=False, repr=False)
    """The codec's record of what was read. Carry it over to a changed attribute, for its docs and unknown fields."""

    @property
    def items(self) -> tuple[Any, ...]:
        """The value as a tuple, whether or not it is a list."""
        if self.value is None:
            return ()
        return self.value if self.kind.is_list else (self.value,)

    @property
    def graphs(self) -> tuple["Graph", ...]:
        """The subgraphs that it holds."""
        return self.items if self.kind.item is Kind.GRAPH else ()
