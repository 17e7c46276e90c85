"""What each element was read from. A source belongs to one file, whichever model its element is pasted into."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from netwright.codecs.storage import Chunk, Span
from netwright.codecs.tflite import options
from netwright.codecs.tflite.appendix import Appendix
from netwright.codecs.tflite.flatbuffer import Record
from netwright.codecs.tflite.packing import ALIGNMENT, Outside
from netwright.graph import Attribute, Blocks, Graph, Quantization, Source, Tensor, TensorType, Value
from netwright.ops.tflite import schema
from netwright.ops.tflite.specs import CUSTOM

BLOCKWISE, MULTI_AXIS = 2, 3  # tags of QuantizationDetails


@dataclass(eq=False)
class File:
    root: Record
    appendix: Appendix
    alignment: int = ALIGNMENT
    """What all of its large buffers start at a multiple of."""
    external: dict[int, Span] = field(default_factory=dict)
    """The buffers in other files, by id."""
    pieces: list[Chunk] | None = None
    """The bytes of the file, unless the model is a copy that has never been in one."""

    @property
    def buffers(self) -> list[Record]:
        return self.root.get("buffers", [])  # type: ignore[no-any-return]

    def buffer(self, index: int) -> Record | None:
        """Buffer 0 stands for none."""
        return self.buffers[index] if 0 < index < len(self.buffers) else None


def data_in(buffer: Record | None) -> Chunk:
    if buffer and isinstance(outside := buffer.get("offset"), Outside):
        return outside.data
    return buffer.get("data", b"") if buffer else b""


def operator_of(code: Record) -> tuple[str, str]:
    """The name and the domain. The number is in two fields, since the first ran out at 127."""
    name = schema.member("BuiltinOperator", max(code.get("builtin_code", 0), code.get("deprecated_builtin_code", 0)))
    return (code.get("custom_code", ""), CUSTOM) if name == "CUSTOM" else (name, "")


@dataclass(eq=False)
class GraphSource(Source):
    file: File
    record: Record
    index: int
    values: list[Value] = field(default_factory=list)
    """By their indices in the file."""

    @cached_property
    def states_ranks(self) -> bool:
        """Older converters never set `has_rank`, so an empty shape of theirs is a scalar's."""
        return any(each.get("has_rank") for each in self.record.get("tensors", ()))

    def value(self, index: int) -> Value | None:
        return self.values[index] if 0 <= index < len(self.values) else None


@dataclass(eq=False)
class TensorSource(Source):
    home: GraphSource
    record: Record
    index: int
    tensor: Tensor | None = None
    twin: Value | None = None
    """Where several operators write one tensor, each has a value of its own, and this is the first."""

    @property
    def dtype(self) -> str:
        return schema.member("TensorType", self.record.get("type", 0))

    def declared_type(self) -> TensorType:
        shape = self.record.get("shape")
        signature = self.record.get("shape_signature")
        if self.tensor is not None:
            return self.tensor.type
        if shape is None or not (shape or self.record.get("has_rank") or not self.home.states_ranks):
            return TensorType(self.dtype, () if self.record.get("has_rank") else None)
        sizes = signature if signature and len(signature) == len(shape) else shape
        return TensorType(self.dtype, tuple(None if size < 0 else size for size in sizes))

    def block_values(self) -> tuple[Value | None, Value | None]:
        """The tensors that hold the scales and the zero points of blocks."""
        parameters = self.record.get("quantization", {})
        if parameters.get("details_type") not in (BLOCKWISE, MULTI_AXIS) or "details" not in parameters:
            return None, None
        details = parameters["details"]
        return self.home.value(details.get("scales", 0)), self.home.value(details.get("zero_points", 0))

    def quantization(self) -> Quantization | None:
        return self._quantization

    @cached_property
    def _quantization(self) -> Quantization | None:
        parameters = self.record.get("quantization", {})
        scales, zero_points = (_as_read(value) for value in self.block_values())
        if scales:
            return Quantization(blocks=Blocks(self._block_shape(parameters["details"]), scales, zero_points))
        if not parameters.get("scale"):
            return None
        axis = parameters.get("quantized_dimension", 0)
        return Quantization(tuple(parameters["scale"]), tuple(parameters.get("zero_point", ())), axis)

    def _block_shape(self, details: Record) -> tuple[int, ...]:
        shape = self.record.get("shape", ())
        axes = details.get("quantized_dimensions", range(len(shape)))
        extents = [1 if axis in axes else size for axis, size in enumerate(shape)]
        if size := details.get("block_size"):
            extents[-1:] = [size]
        return tuple(details.get("block_shape") or extents)


def _as_read(value: Value | None) -> Tensor | None:
    return value.source.tensor if value and isinstance(value.source, TensorSource) else None


@dataclass(eq=False)
class OperatorSource(Source):
    home: GraphSource
    record: Record
    code: Record
    graphs: list[Graph]
    """All those of the file, which the indices among its options count in."""
    owned: Mapping[str, tuple[Graph, ...]] = field(default_factory=dict)

    def version(self) -> int:
        return int(self.code.get("version", 1))

    def attributes(self) -> tuple[Attribute, ...]:
        return self._attributes

    @cached_property
    def _attributes(self) -> tuple[Attribute, ...]:
        op_type, domain = operator_of(self.code)
        if domain:
            return options.read_custom(self.record)
        return tuple(options.read_builtin(*options.options_in_force(self.record, op_type), self.owned))

    @property
    def intermediates(self) -> list[Value | None]:
        """Tensors that only hold the quantization of results inside the operator."""
        return [self.home.value(index) for index in self.record.get("intermediates", ())]
