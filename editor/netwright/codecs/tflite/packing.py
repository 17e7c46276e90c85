"""Records to the chunks of a file: the tables first, then the weights, which are streamed and never held."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

from netwright.codecs.storage import Chunk, Span
from netwright.codecs.tflite.flatbuffer import NEWER, Record
from netwright.errors import SaveError
from netwright.ops.tflite import schema
from netwright.progress import Progress

IDENTIFIER = b"TFL3"
ALIGNMENT = 16
MAX_FLATBUFFER_SIZE = 2**31 - 2


class Outside(NamedTuple):
    """Stands for a field that holds the offset, from the start of the file, of data that follows the flatbuffer."""

    data: Chunk


class Pointing(NamedTuple):
    """Stands for a vector of bytes that has such an offset within it."""

    data: Chunk
    blob: bytes

    def at(self, offset: int) -> bytes:
        """The blob with another offset, at the same length."""
        from netwright.codecs.tflite.flexible import with_bytecode_offset

        return with_bytecode_offset(self.blob, offset)


class TooLargeError(SaveError):
    """A flatbuffer cannot reach beyond 2 GiB."""


def pack(root: Record, alignment: Callable[[Chunk], int], progress: Progress) -> list[Chunk]:
    return _Packer(alignment, progress).pack(root)


class _Packer:
    def __init__(self, alignment: Callable[[Chunk], int], progress: Progress) -> None:
        self._alignment, self._progress = alignment, progress
        self._head = bytearray(bytes(4) + IDENTIFIER)
        self._vtables: dict[bytes, int] = {}
        self._inside: list[tuple[int, Chunk]] = []
        self._outside: list[tuple[int, Outside | Pointing]] = []
        self._tail: list[Chunk] = []
        self._size = 0
        self._placed: dict[tuple[int, bool], int] = {}

    def pack(self, root: Record) -> list[Chunk]:
        self._link(0, self._table(root, "Model"))
        self._size = len(self._head)
        vectors = [(slot, self._place(data, counted=True)) for slot, data in self._inside]
        if self._size > MAX_FLATBUFFER_SIZE:
            raise TooLargeError("The model is larger than the 2 GiB that a flatbuffer can hold.")
        for slot, offset in vectors:
            self._link(slot, offset - 4)
        for slot, entry in self._outside:
            offset = self._place(entry.data, counted=False)
            patch = entry.at(offset) if isinstance(entry, Pointing) else struct.pack("<Q", offset)
            self._head[slot : slot + len(patch)] = patch
        return [bytes(self._head), *self._tail]

    def _place(self, data: Chunk, counted: bool) -> int:
        """Data that the file shared stays shared. `counted` data has its length before it."""
        key = id(data), counted
        if key not in self._placed or isinstance(data, bytes):
            prefix = struct.pack("<I", len(data) & 0xFFFFFFFF) if counted else b""
            prefix = bytes(-(self._size + len(prefix)) % self._alignment(data)) + prefix
            self._tail += [prefix, data]
            self._placed[key] = self._size + len(prefix)
            self._size += len(prefix) + len(data)
        return self._placed[key]

    def _link(self, slot: int, target: int) -> None:
        struct.pack_into("<I", self._head, slot, target - slot)

    def _append(self, data: bytes, alignment: int, lead: int = 0) -> int:
        """Where `data` starts. It is aligned from its byte `lead` on."""
        self._head += bytes(-(len(self._head) + lead) % alignment) + data
        return len(self._head) - len(data)

    def _vector(self, count: int, data: bytes, alignment: int = 4) -> int:
        return self._append(struct.pack("<I", count) + data, alignment, lead=4)

    def _table(self, record: Record, table: str) -> int:
        if NEWER in record:
            raise SaveError(f"An edited model would lose {record[NEWER]}, which is newer than this version knows.")
        present = [(slot, field) for slot, field in enumerate(schema.fields(table)) if field.name in record]
        places = array("H", [0] * (present[-1][0] + 1 if present else 0))
        body, alignment = bytes(4), 4
        for slot, field in present:
            value = record[field.name]
            if field.code and not field.is_vector:
                packed = struct.pack(f"<{field.code}", 0 if isinstance(value, Outside) else value)
            else:
                packed = bytes(4)
            body += bytes(-len(body) % len(packed))
            places[slot] = len(body)
            body += packed
            alignment = max(alignment, len(packed))
        vtable = struct.pack("<HH", 4 + 2 * len(places), len(body)) + places.tobytes()
        if vtable not in self._vtables:
            self._vtables[vtable] = self._append(vtable, 2)
        start = self._append(body, alignment)
        struct.pack_into("<i", self._head, start, start - self._vtables[vtable])
        for slot, field in present:
            self._follow(start + places[slot], field, record[field.name], record)
        return start

    def _follow(self, slot: int, field: schema.Field, value: Any, record: Record) -> None:
        """Write what the field at `slot` points to, if anything."""
        if isinstance(value, Outside):
            self._outside.append((slot, value))
        elif isinstance(value, Pointing):
            self._link(slot, start := self._vector(len(value.blob), value.blob, ALIGNMENT))
            self._outside.append((start + 4, value))
        elif field.code and field.is_vector:
            numbers = array(field.code, value)
            self._link(slot, self._vector(len(numbers), numbers.tobytes(), max(4, numbers.itemsize)))
        elif field.is_vector:
            self._link(slot, start := self._vector(len(value), bytes(4 * len(value))))
            for index, item in enumerate(value):
                if not index & 255:
                    self._progress(0)
                self._link(start + 4 + 4 * index, self._table(item, field.type))
        elif field.type == "string":
            text = value.encode(errors="surrogateescape")
            self._link(slot, self._vector(len(text), text + b"\0"))
        elif isinstance(value, bytes | Span):
            self._inside.append((slot, value))
        elif schema.variants(field.type):
            self._link(slot, self._table(value, schema.variant(field.type, record[f"{field.name}_type"])))
        elif not field.code:
            self._link(slot, self._table(value, field.type))
