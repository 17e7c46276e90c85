"""An operator's options as attributes, and back."""

from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from netwright.codecs.storage import Chunk
from netwright.codecs.tflite.flatbuffer import NEWER, Record, content
from netwright.codecs.tflite.packing import Outside, Pointing
from netwright.codecs.tflite.tensors import BufferTensor, buffer_of
from netwright.errors import DataError, SaveError
from netwright.graph import Attribute, Graph, Kind, Node
from netwright.ops.tflite import schema
from netwright.ops.tflite.specs import (
    CUSTOM,
    FLEXIBLE,
    OPTION_UNIONS,
    RAW_OPTIONS,
    option_specs,
    options_table,
    subgraph_options,
)
from netwright.text import printable, quoted

_LARGE = "large_custom_options_offset"
_MOST_DECODED = 1 << 20  # bytes of a flexbuffer
_COUNTS = {"values_count": "inputs", "num": "outputs", "num_splits": "outputs"}


def stated_table(operator: Record) -> tuple[str, Record]:
    """The name of the table of options that the record has, and the table."""
    for field, union in OPTION_UNIONS.items():
        if field in operator:
            return schema.variant(union, operator[f"{field}_type"]), operator[field]
    return "", {}


def options_in_force(operator: Record, op_type: str) -> tuple[str, Record]:
    """As a runtime sees them: a table with the wrong tag counts for nothing."""
    table, options = stated_table(operator)
    expected = options_table(op_type)
    return (table, options) if expected in ("", table) else (expected, {})


def subgraph_indices(table: str, options: Record) -> dict[str, tuple[int, ...]]:
    """By the name of the field."""
    fields = (field for field in schema.fields(table) if field.name in subgraph_options())
    return {f.name: tuple(options.get(f.name, ())) if f.is_vector else (options.get(f.name, 0),) for f in fields}


def custom_blob(operator: Record) -> Chunk:
    if isinstance(large := operator.get(_LARGE), Outside):
        return large.data
    blob = operator.get(RAW_OPTIONS, b"")
    return blob.blob if isinstance(blob, Pointing) else blob


def read_custom(operator: Record) -> tuple[Attribute, ...]:
    return _read_blob(custom_blob(operator), RAW_OPTIONS, "")


def _read_blob(blob: Chunk, name: str, prefix: str) -> tuple[Attribute, ...]:
    from netwright.codecs.tflite import flexible  # most models have none

    try:
        root = flexible.decode(content(blob)) if len(blob) <= _MOST_DECODED else None
    except DataError:  # the file has changed, which reading the attribute's bytes will say
        root = None
    if root:
        return flexible.attributes_of(root, prefix)
    return (Attribute(name, Kind.TENSOR, BufferTensor("uint8", (len(blob),), blob)),) if len(blob) else ()


def read_builtin(table: str, options: Record, owned: Mapping[str, tuple[Graph, ...]]) -> Iterator[Attribute]:
    """`owned` has the subgraphs that are this operator's alone. Any other stays an index."""
    specs, indices = option_specs(table), subgraph_indices(table, options)
    for field in schema.fields(table):
        spec, value = specs.get(field.name), options.get(field.name)
        if spec is None:
            continue
        if field.name in owned:
            yield Attribute(spec.name, spec.kind, owned[field.name] if field.is_vector else owned[field.name][0])
        elif field.name in indices:
            numbers = indices[field.name]
            yield Attribute(field.name, *((Kind.INTS, numbers) if field.is_vector else (Kind.INT, numbers[0])))
        elif field.name == FLEXIBLE:
            yield from _read_blob(value or b"", FLEXIBLE, f"{FLEXIBLE}.")
        elif value is not None:
            yield Attribute(spec.name, spec.kind, _decoded(field, value))
        elif spec.default not in (None, absent := _decoded(field, field.default) if spec.default is not None else None):
            yield Attribute(spec.name, spec.kind, absent)  # such as a stride of 0, which unset would hide


def _decoded(field: schema.Field, value: Any) -> Any:
    if field.type == "bytes":
        return BufferTensor("uint8", (len(value),), value)
    if schema.members(field.type):
        return (
            tuple(schema.member(field.type, each) for each in value)
            if field.is_vector
            else schema.member(field.type, value)
        )
    return tuple(value) if field.is_vector else float(value) if field.type == "float32" else value


def rewrite(operator: Record, node: Node, index_of: Callable[[Graph | int], int]) -> None:
    """Give the record the options that the node's attributes say."""
    old_table, old = stated_table(operator)
    old_blob, pointing = custom_blob(operator), operator.get(RAW_OPTIONS)
    was_large = isinstance(operator.get(_LARGE), Outside)
    for name in (
        RAW_OPTIONS,
        _LARGE,
        "large_custom_options_size",
        *OPTION_UNIONS,
        *(f"{each}_type" for each in OPTION_UNIONS),
    ):
        operator.pop(name, None)
    if node.domain == CUSTOM:
        blob = _write_blob(node.attributes, RAW_OPTIONS, "", old_blob, wide=isinstance(pointing, Pointing))
        if isinstance(pointing, Pointing) and node.attribute("bytecode_offset"):
            operator[RAW_OPTIONS] = pointing._replace(blob=content(blob))
        elif was_large:
            operator |= {_LARGE: Outside(blob), "large_custom_options_size": len(blob)}
        elif len(blob):
            operator[RAW_OPTIONS] = blob
        return
    table = options_table(node.op_type) or old_table
    for field, union in OPTION_UNIONS.items():
        if table and table in schema.variants(union):
            options = _write_builtin(table, old if table == old_table else {}, node, index_of)
            operator |= {f"{field}_type": schema.variants(union).index(table), field: options}


def _write_blob(attributes: Sequence[Attribute], name: str, prefix: str, old: Chunk, wide: bool = False) -> Chunk:
    """A flexbuffer that is encoded again has other bytes, so one that says the same is kept."""
    from netwright.codecs.tflite import flexible

    if [(each.name, each.kind) for each in attributes] == [(name, Kind.TENSOR)]:
        return buffer_of(attributes[0].value)
    if not attributes:
        return b"" if _read_blob(old, name, prefix) else old
    if tuple(attributes) == _read_blob(old, name, prefix):
        return old
    positions = [f"{prefix}{at}" for at in range(len(attributes))]
    return flexible.encode(attributes, [each.name for each in attributes] == positions, prefix, wide)


def _write_builtin(table: str, old: Record, node: Node, index_of: Callable[[Graph | int], int]) -> Record:
    specs = option_specs(table)
    options = {name: value for name, value in old.items() if name == NEWER or name not in specs}
    for field in schema.fields(table):
        if (spec := specs.get(field.name)) is None:
            continue
        attribute = node.attribute(spec.name) or node.attribute(field.name)
        if field.name == FLEXIBLE:
            entries = [each for each in node.attributes if each.name.partition(".")[0] == FLEXIBLE]
            if blob := _write_blob(entries, FLEXIBLE, f"{FLEXIBLE}.", old.get(FLEXIBLE, b"")):
                options[FLEXIBLE] = blob
        elif attribute:
            options[field.name] = _encoded(field, attribute.items, node, index_of)
        elif field.name in _COUNTS:
            options[field.name] = len(getattr(node, _COUNTS[field.name]))
        elif spec.default not in (None, _decoded(field, field.default) if spec.default is not None else None):
            options[field.name] = _encoded(field, (spec.default,), node, index_of)
    return options


def _encoded(field: schema.Field, items: Sequence[Any], node: Node, index_of: Callable[[Graph | int], int]) -> Any:
    """The schema decides the width of each number, whatever it was given as."""
    try:
        if not field.code:
            return buffer_of(items[0]) if field.type == "bytes" else str(items[0])
        if field.name in subgraph_options():
            items = [index_of(each) for each in items]
        elif schema.members(field.type):
            items = [schema.number_of(field.type, each) for each in items]
        numbers = array(field.code, items)
        return numbers if field.is_vector else numbers[0]
    except (TypeError, OverflowError, IndexError) as error:
        raise SaveError(
            f"The option {quoted(field.name)} of {printable(node.op_type)} is not a {field.type}."
        ) from error


def index_options(node: Node) -> list[str]:
    """The options of the node's operator that hold indices of subgraphs."""
    return (
        []
        if node.domain
        else [name for name in option_specs(options_table(node.op_type)) if name in subgraph_options()]
    )


def renumber(operator: Record, node: Node, index_of: Callable[[Graph | int], int]) -> None:
    """Bring the indices of subgraphs up to date, and change nothing else."""
    if index_options(node):
        table, old = options_in_force(operator, node.op_type)
        if subgraph_indices(table, _write_builtin(table, old, node, index_of)) != subgraph_indices(table, old):
            rewrite(operator, node, index_of)
