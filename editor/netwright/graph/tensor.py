"""Tensors: immutable, and read only as far as they are looked at."""

import math
from abc import ABC, abstractmethod
from array import array as typed_array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netwright.errors import DataError
from netwright.graph.dtypes import DTYPES, Array, dtype_of, numpy_dtype, pack, packed_size, unpack
from netwright.graph.types import TensorType

_BLOCK = 1 << 20


class Tensor(ABC):
    """The values of a weight or a constant. Reading them raises `DataError` if the file no longer has them."""

    def __init__(self, dtype: str, shape: tuple[int, ...]) -> None:
        self.dtype = dtype
        self.shape = shape

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def type(self) -> TensorType:
        return TensorType(self.dtype, self.shape)

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The size of the data, without reading it."""

    @property
    def location(self) -> str:
        """The name of the file beside the model that holds the data, or "" if there is none."""
        return ""

    @abstractmethod
    def elements(self, start: int, stop: int) -> Array:
        """The elements from `start` to `stop` in row-major order, as a flat array that may be read-only."""

    def numpy(self) -> Array:
        """All the values, in a new array that is the caller's to change."""
        values = self.elements(0, self.size)
        try:
            return values.reshape(self.shape).copy()
        except ValueError as error:
            raise DataError(f"The shape {list(self.shape)} is not that of an array.") from error

    def tobytes(self, limit: int | None = None) -> bytes:
        """The packed little-endian data, or its first `limit` bytes."""
        if self.dtype == "string":
            raise DataError("Strings have no packed form; use numpy().")
        numpy_dtype(self.dtype)  # refuses an unknown type
        count = self.size if limit is None else min(self.size, limit * 8 // DTYPES[self.dtype].bits + 1)
        return pack(self.elements(0, count))[:limit]

    def __repr__(self) -> str:
        return f"<Tensor {self.type}>"


class ArrayTensor(Tensor):
    """A tensor in memory. It keeps a copy of `values`."""

    def __init__(self, values: ArrayLike) -> None:
        array = np.asarray(values)
        super().__init__(dtype_of(array), array.shape)
        self._flat = array.astype(numpy_dtype(self.dtype), order="C").ravel()
        if self.dtype == "string":
            self._flat[:] = [_as_text(item) for item in self._flat]
        self._flat.flags.writeable = False

    @property
    def nbytes(self) -> int:
        return sum(map(len, self._flat)) if self.dtype == "string" else packed_size(self.dtype, self.size)

    def elements(self, start: int, stop: int) -> Array:
        return self._flat[start:stop]


def _as_text(item: object) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="surrogateescape")
    if not isinstance(item, str):
        raise DataError(f"A model cannot hold values of type {type(item).__name__} in a tensor of strings.")
    return item


class PackedTensor(Tensor):
    """A tensor whose packed bytes can be read in part, wherever a codec keeps them."""

    @abstractmethod
    def read(self, offset: int, length: int) -> bytes:
        """Exactly `length` bytes of the packed data."""

    def elements(self, start: int, stop: int) -> Array:
        numpy_dtype(self.dtype)  # refuses an unknown type
        stop = max(0, min(stop, self.size))
        start = min(start, stop)
        aligned = start - start % 4  # four elements always end on a byte
        offset = packed_size(self.dtype, aligned)
        data = self.read(offset, packed_size(self.dtype, stop) - offset)
        return unpack(data, self.dtype, stop - aligned)[start - aligned :]

    def tobytes(self, limit: int | None = None) -> bytes:
        if self.dtype == "string":
            return super().tobytes(limit)
        return self.read(0, self.nbytes if limit is None else min(limit, self.nbytes))


class SparseTensor(Tensor):
    """Zeros, except for `values` at `indices`: flat positions, or one row of coordinates for each value."""

    def __init__(self, values: Tensor, indices: Tensor, shape: tuple[int, ...]) -> None:
        super().__init__(values.dtype, shape)
        self.values = values
        self.indices = indices

    @property
    def type(self) -> TensorType:
        return TensorType(self.dtype, self.shape, sparse=True)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.indices.nbytes

    def elements(self, start: int, stop: int) -> Array:
        stop = max(0, min(stop, self.size))
        start = min(start, stop)
        try:
            dense = np.zeros(stop - start, numpy_dtype(self.dtype))
        except (MemoryError, ValueError) as error:
            raise DataError(f"The sparse tensor {self.type} is too large to fill in with its zeros.") from error
        if self.dtype == "string":
            dense[:] = ""
        if self.values.size:
            positions, values = self._entries
            first, last = positions.searchsorted((start, stop))
            dense[positions[first:last] - start] = values[first:last]
        return dense

    @cached_property
    def _entries(self) -> tuple[Array, Array]:
        """The flat positions in order, and their values."""
        positions = self._positions()
        order = positions.argsort(kind="stable")
        return positions[order], self.values.elements(0, self.values.size)[order]

    def _positions(self) -> Array:
        indices = self.indices.numpy()
        coordinates, shape = (tuple(indices.T), self.shape) if indices.ndim == 2 else ((indices.ravel(),), (self.size,))
        try:
            return np.reshape(np.ravel_multi_index(coordinates, shape), self.values.size)
        except (TypeError, ValueError) as error:
            raise DataError("The indices of the sparse tensor do not fit its shape and values.") from error


class PatchedTensor(Tensor):
    """Another tensor with some elements changed, which takes no copy of the rest.

    Successive edits share one log of changes, of which each sees as much as there was when it was made.
    """

    def __init__(self, base: Tensor, positions: Sequence[int], values: Array) -> None:
        super().__init__(base.dtype, base.shape)
        self._base: Tensor = base
        self._positions = typed_array("q")
        self._values: list[Any] = []
        if isinstance(base, PatchedTensor):
            self._base, self._positions, self._values = base._base, base._positions, base._values
            if base._count < len(self._values):  # an edit that was undone has written on
                self._positions, self._values = self._positions[: base._count], self._values[: base._count]
        self._positions.extend(positions)
        self._values.extend(values)
        self._count: int = len(self._values)

    @property
    def nbytes(self) -> int:
        return self._base.nbytes if self.dtype == "string" else packed_size(self.dtype, self.size)

    def elements(self, start: int, stop: int) -> Array:
        values = self._base.elements(start, stop).copy()
        positions = np.asarray(self._positions[: self._count])
        for entry in np.flatnonzero((positions >= start) & (positions < start + len(values))):
            values[positions[entry] - start] = self._values[entry]
        return values


def packed_blocks(tensor: Tensor) -> Iterator[bytes]:
    """All of the data, a few megabytes at a time, in a form that two tensors share only if their values are equal."""
    if tensor.dtype == "string":
        yield ascii(tensor.elements(0, tensor.size).tolist()).encode()
    elif isinstance(tensor, PackedTensor):
        yield from (tensor.read(at, min(_BLOCK, tensor.nbytes - at)) for at in range(0, tensor.nbytes, _BLOCK))
    else:
        yield from (pack(tensor.elements(at, at + _BLOCK)) for at in range(0, tensor.size, _BLOCK))
