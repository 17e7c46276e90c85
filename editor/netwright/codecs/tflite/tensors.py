"""The data of tensors: packed, strings, sparse, or none at all."""

import math
import struct
from array import array
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from netwright.codecs.storage import Chunk, Span
from netwright.codecs.stored import StoredTensor
from netwright.codecs.tflite.flatbuffer import Record, content
from netwright.errors import DataError
from netwright.graph import DTYPES, Array, PackedTensor, Tensor, numpy_dtype
from netwright.graph.dtypes import pack, packed_size, unpack

_CSR = 1
_INDEX_TYPES = {1: "i", 2: "H", 3: "B"}  # by the tag of SparseIndexVector


class BufferTensor(PackedTensor):
    def __init__(self, dtype: str, shape: tuple[int, ...], data: Chunk) -> None:
        super().__init__(dtype, shape)
        self.data = data

    @property
    def nbytes(self) -> int:
        return len(self.data)

    @property
    def location(self) -> str:
        return self.data.store.location if isinstance(self.data, Span) else ""

    def read(self, offset: int, length: int) -> bytes:
        if offset + length > len(self.data):
            raise DataError(f"The tensor's buffer has {len(self.data):,} bytes, which is too few for {self.type}.")
        return content(self.data, offset, length)

    def elements(self, start: int, stop: int) -> Array:
        return self._strings[start:stop] if self.dtype == "string" else super().elements(start, stop)

    @cached_property
    def _strings(self) -> Array:
        """They are stored as their count, then where each starts and the last ends, then their bytes."""
        data = content(self.data)
        ends = array("i", self.read(4, 4 * self.size + 4)) if self.size else ()
        if self.size and struct.unpack_from("<i", data)[0] != self.size:
            raise DataError(f"The tensor's buffer does not hold the {self.size:,} strings of its shape.")
        return np.array([data[start:end].decode(errors="surrogateescape") for start, end in pairwise(ends)], object)


class BlankTensor(Tensor):
    """Memory that the runtime provides, such as the state of an LSTM. The file has no data for it."""

    @property
    def nbytes(self) -> int:
        return 0

    def elements(self, start: int, stop: int) -> Array:
        count = max(0, min(stop, self.size) - start)
        return np.full(count, "" if self.dtype == "string" else 0, numpy_dtype(self.dtype))


class CompressedTensor(Tensor):
    """A sparse tensor, which reads as a dense one."""

    def __init__(self, dtype: str, shape: tuple[int, ...], data: Chunk, sparsity: Record) -> None:
        super().__init__(dtype, shape)
        self.data, self._sparsity = data, sparsity

    @property
    def nbytes(self) -> int:
        return len(self.data)

    def elements(self, start: int, stop: int) -> Array:
        positions, values = self._entries
        dense = np.zeros(max(0, min(stop, self.size) - start), values.dtype)
        first, last = np.searchsorted(positions, (start, start + len(dense)))
        dense[positions[first:last] - start] = values[first:last]
        return dense

    @cached_property
    def _entries(self) -> tuple[Array, Array]:
        """The flat positions of the stored values, in order, and the values."""
        numpy_dtype(self.dtype)  # refuses an unknown type
        try:
            positions = _positions(self._sparsity, self.shape, 8 * len(self.data) // DTYPES[self.dtype].bits)
        except (LookupError, ValueError, ArithmeticError) as error:
            raise DataError("The indices of the sparse tensor do not fit its shape and values.") from error
        if packed_size(self.dtype, len(positions)) > len(self.data):
            raise DataError("The sparse tensor has more indices than values.")
        order = np.argsort(positions)
        return positions[order], unpack(content(self.data), self.dtype, len(positions))[order]


def _levels(sparsity: Record, shape: tuple[int, ...]) -> tuple[list[int], list[int]]:
    """The shape with each axis that has blocks split in two, and the axis of that shape that each level runs along."""
    order, block_map = list(sparsity["traversal_order"]), list(sparsity.get("block_map", ()))
    split: list[int] = []
    axes = {}
    for axis, size in enumerate(shape):
        axes[axis] = len(split)
        if axis in block_map:
            inner = len(shape) + block_map.index(axis)
            extent = sparsity["dim_metadata"][order.index(inner)]["dense_size"]
            axes[inner] = len(split) + 1
            split += [size // extent, extent]
        else:
            split.append(size)
    if math.prod(split) != math.prod(shape) or sorted(order) != sorted(axes):
        raise ValueError("the levels are not those of the shape")
    return split, [axes[each] for each in order]


def _positions(sparsity: Record, shape: tuple[int, ...], most: int) -> Array:
    split, axes = _levels(sparsity, shape)
    levels = sparsity["dim_metadata"]
    most += sum(len(level.get("array_segments", {}).get("values", ())) for level in levels)
    positions = np.zeros(1, np.int64)
    for level, axis in zip(levels, axes, strict=True):
        stride = math.prod(split[axis + 1 :])
        if level.get("format") == _CSR:
            segments, indices = (
                np.array(level[key]["values"], np.int64) for key in ("array_segments", "array_indices")
            )
            if segments[-1] - segments[0] != len(indices) or ((indices < 0) | (indices >= split[axis])).any():
                raise ValueError("an index is out of range")
            positions = np.repeat(positions, np.diff(segments)) + indices * stride
        elif len(positions) * split[axis] > most:
            raise ValueError("there are more positions than values")
        else:
            positions = (positions[:, None] + np.arange(split[axis]) * stride).ravel()
    return positions


def compressed(tensor: Tensor, like: Record) -> tuple[bytes, Record]:
    """The data and the sparsity of `tensor`, stored with the same levels as `like`."""
    split, axes = _levels(like, tensor.shape)
    rows = tensor.numpy().reshape(split).transpose(axes).reshape(1, -1)
    levels = []
    for level, axis in zip(like["dim_metadata"], axes, strict=True):
        items = rows.reshape(len(rows), split[axis], rows.shape[1] // split[axis])
        kept = np.ones(items.shape[:2], bool)
        if level.get("format") == _CSR:
            kept = (items != 0).any(axis=2)
            level = level | _index_vector(level, "array_segments", np.append(0, kept.sum(axis=1).cumsum()))
            level = level | _index_vector(level, "array_indices", kept.nonzero()[1])
        rows = items[kept]
        levels.append(level)
    return pack(rows), like | {"dim_metadata": levels}


def _index_vector(level: Record, name: str, numbers: Array) -> Record:
    """At the width that it had, if that is enough."""
    tag = level.get(f"{name}_type", 1)
    if tag not in _INDEX_TYPES or numbers.max(initial=0) > np.iinfo(_INDEX_TYPES[tag]).max:
        tag = 1
    return {f"{name}_type": tag, name: {"values": array(_INDEX_TYPES[tag], numbers.tolist())}}


def buffer_of(tensor: Tensor) -> Chunk:
    """What a buffer holds for a dense tensor. Data that is on disk stays there."""
    if isinstance(tensor, BufferTensor):
        return tensor.data
    if isinstance(tensor, StoredTensor):
        return tensor.span
    if tensor.dtype != "string":
        return tensor.tobytes()
    texts = [text.encode(errors="surrogateescape") for text in tensor.elements(0, tensor.size)]
    starts = accumulate(map(len, texts), initial=4 * len(texts) + 8)
    return array("i", [len(texts), *starts]).tobytes() + b"".join(texts)
