"""Tensors as they are stored in ONNX: raw, in a typed field, or in another file."""

from __future__ import annotations

import numpy as np
from google.protobuf.message import DecodeError
from onnx import SparseTensorProto, TensorProto, helper

from netwright.codecs.external import DataFiles
from netwright.codecs.onnx import tags, wire
from netwright.codecs.onnx.strings import decode
from netwright.codecs.onnx.types import dtype_name
from netwright.codecs.onnx.wire import Message
from netwright.codecs.storage import Span, join
from netwright.errors import DataError
from netwright.graph import DTYPES, Array, PackedTensor, SparseTensor, numpy_dtype
from netwright.graph.dtypes import pack, packed_size

_PACKED_LIKE_RAW = {
    "float32": tags.Tensor.FLOAT_DATA,
    "complex64": tags.Tensor.FLOAT_DATA,
    "float64": tags.Tensor.DOUBLE_DATA,
    "complex128": tags.Tensor.DOUBLE_DATA,
}


class OnnxTensor(PackedTensor):
    def __init__(self, message: Message, data_files: DataFiles) -> None:
        header = TensorProto.FromString(wire.in_memory(message))
        super().__init__(dtype_name(header.data_type), tuple(header.dims))
        self.message = message
        self.name = decode(header.name)
        self.span: Span | None = None
        """The packed data, if it is on disk in one piece."""
        self.stated_place: tuple[str, int] | None = None
        """The location and offset that `message` gives, if it says that the data is external."""
        self._decoded: bytes | None = None
        self._strings: Array | None = None
        if header.data_location == TensorProto.EXTERNAL:
            place = {decode(entry.key): decode(entry.value) for entry in header.external_data}
            self.span = data_files.span(place, self._expected_size())
            self.stated_place = place.get("location", ""), self.span.offset
        elif isinstance(message, list):
            raw = wire.bodies(message, tags.Tensor.RAW_DATA)[-1:]
            found = raw or wire.bodies(message, _PACKED_LIKE_RAW.get(self.dtype, 0))
            if len(found) == 1 and isinstance(found[0], Span):
                self.span = found[0]

    @property
    def location(self) -> str:
        return "" if self.span is None else self.span.store.location

    @property
    def nbytes(self) -> int:
        expected = self._expected_size()
        if expected is not None:
            return expected
        if self.dtype == "string":
            return wire.size(self.message)
        return len(self._packed())

    def read(self, offset: int, length: int) -> bytes:
        data = self._packed()
        if isinstance(data, Span):
            part = data.read(offset, length) if offset + length <= len(data) else b""
        else:
            part = data[offset : offset + length]
        if len(data) != self.nbytes or min(self.shape, default=0) < 0:
            raise DataError(f"The tensor has {len(data):,} bytes of data, which is not what {self.type} needs.")
        return part

    def elements(self, start: int, stop: int) -> Array:
        if self.dtype != "string":
            return super().elements(start, stop)
        if self._strings is None:
            strings = np.array([decode(each) for each in self._whole().string_data], dtype=object)
            if len(strings) != self.size:
                raise DataError(f"The tensor has {len(strings):,} strings, which is not what {self.type} needs.")
            strings.flags.writeable = False
            self._strings = strings
        return self._strings[start:stop]

    def _expected_size(self) -> int | None:
        known = self.dtype in DTYPES and self.dtype != "string"
        return max(packed_size(self.dtype, self.size), 0) if known else None

    def _packed(self) -> bytes | Span:
        if self.span is not None:
            return self.span
        if self._decoded is None:
            whole = self._whole()
            typed = not whole.HasField("raw_data") and self.dtype in DTYPES
            self._decoded = _pack_typed(whole, self.dtype) if typed else whole.raw_data
        return self._decoded

    def _whole(self) -> TensorProto:
        try:
            return TensorProto.FromString(join(wire.chunks(self.message)))
        except DecodeError as error:
            raise DataError("The tensor's data is damaged.") from error


def _pack_typed(proto: TensorProto, dtype: str) -> bytes:
    items = getattr(proto, helper.tensor_dtype_to_field(proto.data_type))
    bits = DTYPES[dtype].bits
    if dtype in _PACKED_LIKE_RAW:
        return np.array(items, "<f4" if _PACKED_LIKE_RAW[dtype] == tags.Tensor.FLOAT_DATA else "<f8").tobytes()
    # Each integer holds the bit pattern of one element, or for 2 and 4 bits one packed byte.
    patterns = np.array(items, np.uint64 if dtype in ("uint32", "uint64") else np.int64).astype(
        f"<u{max(bits // 8, 1)}"
    )
    return pack(patterns.view(numpy_dtype(dtype))) if bits == 6 else patterns.tobytes()


class OnnxSparseTensor(SparseTensor):
    values: OnnxTensor

    def __init__(self, message: Message, data_files: DataFiles) -> None:
        values, indices = (
            OnnxTensor(wire.child(message, tag) or b"", data_files)
            for tag in (tags.SparseTensor.VALUES, tags.SparseTensor.INDICES)
        )
        super().__init__(values, indices, tuple(SparseTensorProto.FromString(wire.in_memory(message)).dims))
        self.message = message
        self.name = values.name
