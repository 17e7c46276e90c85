"""What some formats say besides the graphs: entry points, attached files, and a numbered table of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from netwright.errors import DataError
from netwright.graph.dtypes import Array
from netwright.graph.quantization import DequantizedTensor
from netwright.graph.tensor import Tensor
from netwright.text import quoted

if TYPE_CHECKING:
    from netwright.graph.elements import Graph, Source, Value

Aliases = tuple[tuple[str, "Value"], ...]


class Signature(NamedTuple):
    """A way to call one graph, with names of its own for the inputs and outputs."""

    key: str
    graph: Graph
    inputs: Aliases
    outputs: Aliases
    number: int
    """Its place in the file that it was read from."""


class Attachment(NamedTuple):
    """A file or a piece of binary metadata that travels with the model."""

    name: str
    size: int
    read: Callable[[], bytes]
    text: Callable[[], str]
    """What there is to read in it. Both raise `DataError`."""


class Sparsity(NamedTuple):
    """How a sparse tensor is stored: level by level, with the axes of blocks after those of the tensor."""

    traversal_order: tuple[int, ...]
    block_map: tuple[int, ...]
    """The axis of the tensor that each axis of a block runs along."""
    formats: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.formats).lower() + (", in blocks" if self.block_map else "")


class TensorEntry(Tensor):
    """A row in a graph's table of tensors, as a save would write it now. Only a constant has values."""

    def __init__(
        self,
        value: Value,
        dtype: str,
        shape: tuple[int, ...],
        shape_signature: tuple[int, ...] | None,
        sparsity: Sparsity | None,
        lister: Source,
    ) -> None:
        super().__init__(dtype, shape)
        self.value = value
        self.name = value.name
        self.quantization = value.quantization
        self.shape_signature = shape_signature
        """-1 marks a size that may vary, for which `shape` has a stand-in. None if the file has no signature."""
        self.sparsity = sparsity
        self._data = value.tensor
        self._lister = lister

    @property
    def index(self) -> int:
        return self._lister.numbered(self.value.graph).index(self.value)

    @property
    def nbytes(self) -> int:
        return self._data.nbytes if self._data else 0

    def elements(self, start: int, stop: int) -> Array:
        return self._constant().elements(start, stop)

    def tobytes(self, limit: int | None = None) -> bytes:
        return self._data.tobytes(limit) if self._data else b""

    def dequantized(self) -> Array:
        """The real numbers that the values stand for."""
        stored = self._constant()
        return (DequantizedTensor(stored, self.quantization) if self.quantization else stored).numpy()

    def _constant(self) -> Tensor:
        if self._data is None:
            raise DataError(f"{quoted(self.name)} is not a constant, so it has no values until the model runs.")
        return self._data
