"""New models: an empty one, and a copy of another that reads none of its weights."""

from onnx import defs, helper

from netwright.codecs.external import DataFiles
from netwright.codecs.onnx import wire
from netwright.codecs.onnx.reader import Reader
from netwright.codecs.onnx.tensor_writer import Place, known_span
from netwright.codecs.onnx.writer import Writer, source_of
from netwright.codecs.origin import Origin
from netwright.codecs.spool import detach
from netwright.codecs.storage import MemoryStore, Span, Store
from netwright.errors import EditError
from netwright.graph import Model, Tensor
from netwright.progress import Progress, ignore_progress, portion

_OLDEST_IR = 4  # before it, every weight had to be an input


def empty(name: str, opset: int) -> bytes:
    """It states the oldest IR version that has this opset, which the most runtimes read."""
    if type(opset) is not int or not 1 <= opset <= defs.onnx_opset_version():
        raise EditError(f"The opset is a whole number from 1 to {defs.onnx_opset_version()}, not {opset!a}.")
    version = min(row[1] for row in helper.VERSION_TABLE if row[2] >= opset)
    graph, opsets = helper.make_graph([], name, [], []), [helper.make_opsetid("", opset)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=max(version, _OLDEST_IR)).SerializeToString()


def as_opened(model: Model, progress: Progress) -> Model:
    """It shares the spans of the message that was read, which every save moves or sets aside."""
    source = source_of(model)
    return Reader(source.data_files, progress).model(source.message)


def clone(model: Model, independent: bool, progress: Progress = ignore_progress) -> tuple[Model, Origin]:
    """The copy has spans of its own, since a save moves them. If `independent`, their bytes are copied too."""
    writer = Writer(model, {}, portion(progress, 0, 0.2))
    message = writer.encode()
    locations: dict[Store, str] = {}  # two data files in different folders can have one name
    places: dict[Tensor, Place | None] = {}
    for tensor in writer.tensors.written:
        span = known_span(source_of(model), tensor)
        if span is not None and span.store.is_data_file:
            location = locations.setdefault(span.store, str(len(locations)))
            places[tensor] = None if independent else Place(location, span.offset, span.length)
    if places:
        message = Writer(model, places, portion(progress, 0.2, 0.3)).encode()
    spans: list[Span] = []
    message = _with_own_spans(message, spans)
    origin = Origin(MemoryStore(b""), None)
    if independent:
        detach(spans, portion(progress, 0.3, 0.8))
    else:
        origin.data_stores = list(locations)
    stores = {location: store for store, location in locations.items()}
    return Reader(DataFiles(origin, stores), portion(progress, 0.8, 1)).model(message), origin


def _with_own_spans(message: wire.Message, spans: list[Span]) -> wire.Message:
    """The message as the reader would have found it in a file."""
    if isinstance(message, bytes):
        return message
    fields: list[wire.Field] = []
    for tag, head, body in message:
        if isinstance(body, list):
            body = _with_own_spans(body, spans)
        elif isinstance(body, Span) and len(body) < wire.LARGE:
            body = body.read()
        elif isinstance(body, Span):
            spans.append(body := Span(body.store, body.offset, body.length))
        fields.append((tag, head, body))
    return wire.in_memory(fields) if all(isinstance(body, bytes) for _, _, body in fields) else fields
