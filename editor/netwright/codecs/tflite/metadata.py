"""The model's metadata: text is shown as notes, and the rest as attachments."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from netwright.codecs.storage import Chunk, MemoryStore
from netwright.codecs.tflite.flatbuffer import Reader, Record, content
from netwright.codecs.tflite.sources import File, data_in
from netwright.errors import DataError, OpenError
from netwright.graph import Attachment
from netwright.progress import ignore_progress

PLANS = ("OfflineMemoryAllocation", "model_control_dependencies")
"""Entries that go by the indices and sizes of tensors and operators. Runtimes trust them, and can do without."""

_LONGEST_TEXT = 1 << 20
_MOST_BYTES_SHOWN = 4096


def entries(file: File) -> Iterator[tuple[Record, Chunk]]:
    return ((entry, data_in(file.buffer(entry.get("buffer", 0)))) for entry in file.root.get("metadata", ()))


def text_in(data: Chunk) -> str | None:
    """None for anything but text, which may be padded with zeros."""
    with suppress(UnicodeDecodeError, DataError):
        text = content(data).rstrip(b"\0").decode() if len(data) <= _LONGEST_TEXT else "\0"
        return text if "".join(text.split()).isprintable() else None
    return None


def attachments(file: File) -> list[Attachment]:
    found = [
        Attachment(entry.get("name", ""), len(data), partial(content, data), partial(_describe, data))
        for entry, data in entries(file)
        if text_in(data) is None
    ]
    with suppress(DataError):  # the file has changed, which its weights will say
        archive = file.appendix.archive()
        for member in archive.infolist() if archive else ():
            read = partial(file.appendix.member, member.filename)
            found.append(Attachment(member.filename, member.file_size, read, partial(_preview, read)))
    return found


def _preview(read: partial[bytes]) -> str:
    return _describe(read(_LONGEST_TEXT))


def _describe(data: Chunk) -> str:
    if (text := text_in(data)) is not None:
        return text
    if card := model_card(data):
        return "\n".join(_card_lines(card))
    return content(data, 0, min(len(data), _MOST_BYTES_SHOWN)).hex(" ") + " …" * (len(data) > _MOST_BYTES_SHOWN)


def model_card(data: Chunk) -> Record | None:
    """The description of the model and of its inputs and outputs, if `data` is one."""
    if not 8 <= len(data) <= _LONGEST_TEXT or content(data, 4, 4) != b"M001":
        return None
    store = MemoryStore(content(data))
    with suppress(OpenError), store.open() as stream:
        return Reader(store, stream, ignore_progress).root("ModelMetadata")
    return None


def _card_lines(card: Record) -> Iterator[str]:
    fields = ("name", "description", "version", "author", "license")
    yield from (f"{name.capitalize()}: {card[name]}" for name in fields if card.get(name))
    for graph in card.get("subgraphs", ()):
        for side in ("input", "output"):
            for at, each in enumerate(graph.get(f"{side}s", ())):
                yield f"\n{side.capitalize()} {at}: {each.get('name', '')}\n{each.get('description', '')}".rstrip()
