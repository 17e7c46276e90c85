"""A file to its records, with every place found at which it keeps data outside the flatbuffer."""

import math

from netwright.codecs.external import DataFiles
from netwright.codecs.origin import Origin
from netwright.codecs.storage import Chunk, Span
from netwright.codecs.tflite.appendix import Appendix
from netwright.codecs.tflite.building import build
from netwright.codecs.tflite.flatbuffer import Reader, Record
from netwright.codecs.tflite.packing import ALIGNMENT, Outside, Pointing
from netwright.codecs.tflite.sources import File
from netwright.errors import OpenError
from netwright.graph import Model
from netwright.progress import Progress, portion

_WIDEST_ALIGNMENT = 1 << 14  # a page on any phone
_FEW = 2  # buffers within the flatbuffer, which can be on a wide boundary by chance
_LONGEST_HELD = 1 << 20


def read(origin: Origin, progress: Progress) -> Model:
    with origin.store.open() as stream:
        reader = Reader(origin.store, stream, portion(progress, 0, 0))
        root = reader.root("Model")
        if not root.get("subgraphs"):
            raise OpenError("is a TFLite file without a graph")
        inside = len(reader.spans)
        _find_outside_data(reader, root)
        is_meant = not len(reader.spans) == inside <= _FEW
        alignment = math.gcd(_WIDEST_ALIGNMENT, *(offset for offset, _ in reader.spans)) if is_meant else 0
        appendix = _appendix(reader, origin.store.size)
        file = File(root, appendix, max(alignment, ALIGNMENT), _external_buffers(root, origin))
        file.pieces = _pieces(reader, origin)
    return build(file, progress)


def _find_outside_data(reader: Reader, root: Record) -> None:
    """An offset of 0 or 1 stands for none."""
    for buffer in root.get("buffers", ()):
        if buffer.get("offset", 0) > 1:
            buffer["offset"] = Outside(reader.span(buffer["offset"], buffer.get("size", 0)))
    codes = enumerate(root.get("operator_codes", ()))
    dispatching = {index for index, code in codes if code.get("custom_code") == "DISPATCH_OP"}
    for operator in (each for graph in root["subgraphs"] for each in graph.get("operators", ())):
        if (offset := operator.get("large_custom_options_offset", 0)) > 1:
            data = reader.span(offset, operator.get("large_custom_options_size", 0))
            operator["large_custom_options_offset"] = Outside(data)
        elif operator.get("opcode_index", 0) in dispatching and "custom_options" in operator:
            _find_bytecode(reader, operator)


def _find_bytecode(reader: Reader, operator: Record) -> None:
    from netwright.codecs.tflite.flexible import bytecode_place

    blob = operator["custom_options"]
    blob = reader.read(blob.offset, blob.length) if isinstance(blob, Span) else blob
    if place := bytecode_place(blob):
        operator["custom_options"] = Pointing(reader.span(*place), blob)


def _appendix(reader: Reader, size: int) -> Appendix:
    """Without the padding before it, which would otherwise grow with each save."""
    start = reader.end
    head = reader.read(start, min(size - start, 64))
    rest = head.lstrip(b"\0")
    if rest.startswith(b"PK") or (not rest and start + len(head) == size):
        start += len(head) - len(rest)
    return Appendix(reader.chunk(start, size - start), start)


def _external_buffers(root: Record, origin: Origin) -> dict[int, Span]:
    files = DataFiles(origin)
    groups = dict(enumerate(group.get("name", "") for group in root.get("external_buffer_groups", ())))
    return {
        each.get("id", 0): files.span(
            {"location": groups.get(each.get("group", 0), ""), "offset": str(each.get("offset", 0))},
            each.get("length", 0),
        )
        for each in root.get("external_buffers", ())
    }


def _pieces(reader: Reader, origin: Origin) -> list[Chunk]:
    """The whole file, of the very spans that the model reads, so that a save of it takes them along."""
    pieces: list[Chunk] = []
    done = 0
    for (offset, length), span in [*sorted(reader.spans.items()), ((origin.store.size, 0), None)]:
        if (gap := offset - done) >= 0:
            pieces.append(reader.read(done, gap) if gap <= _LONGEST_HELD else Span(origin.store, done, gap))
            pieces.append(span or b"")
            done = offset + length
    return pieces
