"""What is amiss in a model's records, where the document does not show it. Each is a sentence."""

from collections.abc import Iterator
from typing import Any

from netwright.codecs.tflite import metadata, options, tables
from netwright.codecs.tflite.composing import compose, source_of
from netwright.codecs.tflite.flatbuffer import NEWER
from netwright.codecs.tflite.sources import OperatorSource
from netwright.codecs.tflite.tensors import BufferTensor
from netwright.errors import SaveError
from netwright.graph import DTYPES, Model, Node, Value
from netwright.graph.dtypes import packed_size
from netwright.ops.tflite import schema
from netwright.ops.tflite.specs import options_table
from netwright.progress import Progress
from netwright.text import counted, printable, quoted


def of_data(value: Value) -> str:
    tensor, source = value.tensor, tables.source_of(value)
    if source and not tensor and source.record.get("buffer", 0) >= max(len(source.home.file.buffers), 1):
        return f"{quoted(value.name)} names a buffer that the file does not have."
    if not isinstance(tensor, BufferTensor) or tensor.dtype not in DTYPES or tensor.dtype == "string":
        return ""
    needed = packed_size(tensor.dtype, tensor.size)
    short = needed > tensor.nbytes
    return f"{quoted(value.name)} has {tensor.nbytes:,} bytes, and {tensor.type} needs {needed:,}." if short else ""


def of_options(model: Model, node: Node) -> str:
    source = node.source if isinstance(node.source, OperatorSource) else None
    for name in options.index_options(node):
        count = len(source.graphs if source else source_of(model).graphs)
        attribute = node.attribute(name)
        for index in attribute.items if attribute else ():
            if not (isinstance(index, int) and 0 <= index < count):
                return f"Its {name} is {printable(str(index))}, and the file has {counted(count, 'subgraph')}."
    if source is None or node.domain or node.attributes is not source.attributes():
        return ""
    stated, expected = options.stated_table(source.record)[0], options_table(node.op_type)
    if stated not in ("", expected) and schema.fields(expected):
        return f"Its options are tagged {stated}, not {expected}, so runtimes ignore them."
    return ""


def of_file(model: Model, progress: Progress) -> Iterator[str]:
    file = source_of(model).file
    if newer := _newer(file.root):
        yield f"The file has {newer}, which is newer than this version knows, so it cannot be saved with edits."
    entries = {entry.get("name", ""): data for entry, data in metadata.entries(file)}
    if plans := entries.keys() & metadata.PLANS:
        try:
            kept = {entry.get("name") for entry in compose(model, progress).get("metadata", ())}
        except SaveError:  # which a save will say
            kept = plans
        for name in sorted(plans - kept):
            yield f"The edits have made the plan in the metadata {quoted(name)} stale, so a save leaves it out."
    card = metadata.model_card(entries.get("TFLITE_METADATA", b""))
    for described in card.get("subgraphs", [])[:1] if card else ():
        for side, values in ("input", model.graph.inputs), ("output", model.graph.outputs):
            if (count := len(described.get(f"{side}s", ()))) not in (0, len(values)):
                yield f"“TFLITE_METADATA” describes {counted(count, side)}, and the model has {len(values)}."


def _newer(item: Any) -> str:
    if isinstance(item, dict):
        return item.get(NEWER) or _newer(list(item.values()))
    nested = (each for each in item if isinstance(each, dict | list))
    return next(filter(None, map(_newer, nested)), "")
