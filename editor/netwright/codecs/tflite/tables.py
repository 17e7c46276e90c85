"""The rows that a document's values and operators have in the tables of a file."""

import math
from array import array
from collections.abc import Container

from netwright.codecs.tflite.flatbuffer import Record
from netwright.codecs.tflite.sources import BLOCKWISE, OperatorSource, TensorSource
from netwright.errors import SaveError
from netwright.graph import Graph, Quantization, Source, Sparsity, Tensor, TensorEntry, TensorType, Value
from netwright.ops.tflite import schema
from netwright.text import quoted

_OLD_CODES_END = 127


def code_for(op_type: str, domain: str) -> Record:
    number = schema.number_of("BuiltinOperator", "CUSTOM" if domain else op_type)
    if number is None:
        raise SaveError(f"TFLite has no operator {quoted(op_type)}.")
    code: Record = {"deprecated_builtin_code": min(number, _OLD_CODES_END), "builtin_code": number}
    return code | {"custom_code": op_type} if domain else code


def source_of(value: Value) -> TensorSource | None:
    return value.source if isinstance(value.source, TensorSource) else None


def numbered(graph: Graph) -> list[Value]:
    """The table of tensors. Those that were read keep their order, and new ones follow."""
    values = dict.fromkeys(graph.values())
    for node in graph.nodes:
        if isinstance(node.source, OperatorSource) and "intermediates" in node.source.record:
            values.update((value, None) for value in node.source.intermediates if value)
    values.update([(each, None) for value in values for each in block_values(value) if each])

    def place(value: Value) -> float:
        source = source_of(value)
        return source.index if source and source.home is graph.source else math.inf

    return sorted((value for value in values if first_twin(value, values) is value), key=place)


def first_twin(value: Value, present: Container[Value]) -> Value:
    """The value whose row this one shares, which is itself unless the file wrote one tensor twice."""
    twin = value.source.twin if isinstance(value.source, TensorSource) else None
    return twin if twin and twin in present and twin.name == value.name else value


def block_values(value: Value) -> tuple[Value | None, Value | None]:
    """The rows for the scales and the zero points of its blocks."""
    source = source_of(value)
    olds = source.block_values() if source else (None, None)
    if not value.requantized:
        return olds
    if not (value.quantization and (blocks := value.quantization.blocks)):
        return None, None
    scales = _block_value(value, olds[0], blocks.scales, "scales")
    return scales, _block_value(value, olds[1], blocks.zero_points, "zero_points") if blocks.zero_points else None


def _block_value(owner: Value, old: Value | None, tensor: Tensor, noun: str) -> Value:
    return old if old and old.tensor is tensor else _BlockValue(owner, old, tensor, noun)


class _BlockValue(Value):
    """The row of scales or zero points that an edit made. Those with the same data are the same row."""

    __slots__ = ()

    def __init__(self, owner: Value, old: Value | None, tensor: Tensor, noun: str) -> None:
        super().__init__(old.name if old else f"{owner.name}_{noun}", owner.graph)
        self.source, self.tensor = old.source if old else self.source, tensor

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _BlockValue) and other.tensor is self.tensor

    def __hash__(self) -> int:
        return id(self.tensor)


def tensor_record(value: Value) -> Record:
    """All but its buffer, and the indices of other tensors."""
    source = source_of(value)
    record = dict(source.record) if source else {}
    if value.name != record.get("name", ""):
        record["name"] = value.name
    stated = value.tensor.type if value.tensor and value not in value.graph.inputs else value.type
    if source is None or stated != source.declared_type():
        _set_type(record, value, stated if isinstance(stated, TensorType) else None)
    if value.requantized:
        record.pop("quantization", None)
        if value.quantization:
            record["quantization"] = _quantization_record(source.record if source else {}, value.quantization)
    return record


def _set_type(record: Record, value: Value, stated: TensorType | None) -> None:
    """`shape` has a stand-in for each size that `shape_signature` leaves open."""
    if stated:
        if (number := schema.number_of("TensorType", stated.dtype)) is None:
            raise SaveError(f"{quoted(value.name)} is of type {stated.dtype}, which TFLite does not have.")
        if number != record.get("type", 0):
            record["type"] = number
    old, had_signature = record.pop("shape", ()), record.pop("shape_signature", None)
    record.pop("has_rank", None)
    if stated is None or stated.shape is None:
        return
    signature = [size if isinstance(size, int) and size >= 0 else -1 for size in stated.shape]
    stand_ins = old if len(old) == len(signature) else [1] * len(signature)
    record["shape"] = array(
        "i", (max(was, 1) if size < 0 else size for size, was in zip(signature, stand_ins, strict=True))
    )
    record["has_rank"] = 1
    if had_signature or -1 in signature:
        record["shape_signature"] = array("i", signature)


def _quantization_record(tensor: Record, new: Quantization) -> Record:
    old: Record = tensor.get("quantization", {})
    if new.blocks:
        *outer, size = new.blocks.shape
        details = {"block_size": size} | ({"block_shape": array("i", new.blocks.shape)} if math.prod(outer) > 1 else {})
        return old if old.get("details_type", 0) >= BLOCKWISE else {"details_type": BLOCKWISE, "details": details}
    outdated = ("min", "max", "details", "details_type")
    return {name: each for name, each in old.items() if name not in outdated} | {
        "scale": array("f", new.scales),
        "zero_point": array("q", new.zero_points),
        "quantized_dimension": new.axis,
    }


def entry(value: Value, lister: Source) -> TensorEntry:
    record = tensor_record(value)
    signature = record.get("shape_signature")
    sparsity = None
    if stored := stays_sparse(value):
        formats = (schema.member("DimensionType", each.get("format", 0)) for each in stored.get("dim_metadata", ()))
        sparsity = Sparsity(
            tuple(stored.get("traversal_order", ())), tuple(stored.get("block_map", ())), tuple(formats)
        )
    return TensorEntry(
        value,
        schema.member("TensorType", record.get("type", 0)),
        tuple(record.get("shape", ())),
        None if signature is None else tuple(signature),
        sparsity,
        lister,
    )


def stays_sparse(value: Value) -> Record | None:
    """New data of the same shape is stored as the old was, since the operator that takes it expects that."""
    source = source_of(value)
    if source and source.tensor and value.tensor and source.tensor.shape == value.tensor.shape:
        return source.record.get("sparsity")
    return None
