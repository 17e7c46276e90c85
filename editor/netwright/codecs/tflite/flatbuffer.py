"""Reading a flatbuffer into plain records, without reading its large vectors of bytes."""

from __future__ import annotations

import struct
from array import array
from typing import Any, BinaryIO

from netwright.codecs.storage import Chunk, Span, Store
from netwright.errors import OpenError
from netwright.ops.tflite import schema
from netwright.progress import Progress

Record = dict[str, Any]
"""The fields that a table has in the file, by name. Vectors of numbers are arrays, and those of bytes are chunks."""

NEWER = "newer"
"""The key under which a record says which of its fields the schema does not know."""

_PAGE = 4096
_SMALL = 256  # bytes, which are kept in memory
_NUMBERS = {code: struct.Struct(f"<{code}") for code in schema.SCALARS.values()}
_UNSIGNED, _SIGNED = _NUMBERS["I"], _NUMBERS["i"]
_MOST_SHARING = 16  # how many times its own size a file may come to, by pointing at the same things again
_Layout = tuple[list[tuple[schema.Field, int]], int, str]


class Reader:
    """Raises `OpenError` for anything that points outside the file."""

    def __init__(self, store: Store, file: BinaryIO, progress: Progress) -> None:
        self._store, self._file, self._progress = store, file, progress
        self._pages: dict[int, bytes] = {}
        self._layouts: dict[tuple[int, str], _Layout] = {}
        self._allowance = _MOST_SHARING * store.size
        self.spans: dict[tuple[int, int], Span] = {}
        """What was left on disk, by offset and length."""
        self.end = 0
        """Where the last thing that was found ends."""

    def root(self, table: str) -> Record:
        return self._table(self._number(_UNSIGNED, 0), table)

    def read(self, offset: int, length: int) -> bytes:
        page, start = divmod(offset, _PAGE)
        if start + length <= _PAGE:
            return self._page(page)[start : start + length]
        self._file.seek(offset)
        return self._file.read(length)

    def chunk(self, offset: int, length: int) -> Chunk:
        return self._take(offset, length) if length <= _SMALL else self.span(offset, length)

    def span(self, offset: int, length: int) -> Span:
        self._reach(offset, length)
        if (offset, length) not in self.spans:
            self.spans[offset, length] = Span(self._store, offset, length)
        return self.spans[offset, length]

    def _reach(self, offset: int, length: int) -> None:
        if offset < 0 or offset + length > self._store.size:
            raise OpenError("is a TFLite model that is cut short or damaged")
        if offset + length > self.end:
            self.end = offset + length

    def _take(self, offset: int, length: int) -> bytes:
        self._reach(offset, length)
        self._spend(length)
        return self.read(offset, length)

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise OpenError("is a damaged TFLite model, whose parts repeat far beyond its size")

    def _page(self, number: int) -> bytes:
        """With enough of the next one that no number is split."""
        if number not in self._pages:
            self._file.seek(number * _PAGE)
            self._pages[number] = self._file.read(_PAGE + 8)
        return self._pages[number]

    def _number(self, form: struct.Struct, offset: int) -> Any:
        if not 0 <= offset <= self.end - 8:
            self._reach(offset, form.size)
        page = offset // _PAGE
        return form.unpack_from(self._pages.get(page) or self._page(page), offset % _PAGE)[0]

    def _layout(self, offset: int, table: str) -> _Layout:
        """The fields that a vtable has, with their places, then the table's size and what is newer than the schema."""
        length = max(self._number(_NUMBERS["H"], offset) & ~1, 4)
        _, size, *places = array("H", self._take(offset, length))
        known = schema.fields(table)
        newer = [slot for slot in range(len(known), len(places)) if places[slot]]
        present = [(field, place) for field, place in zip(known, places, strict=False) if place]
        self._layouts[offset, table] = layout = present, size, f"field {newer[0]} of {table}" if newer else ""
        return layout

    def _table(self, offset: int, table: str) -> Record:
        number = self._number
        vtable = offset - number(_SIGNED, offset)
        present, size, newer = self._layouts.get((vtable, table)) or self._layout(vtable, table)
        self._spend(4 + 4 * len(present))
        if offset + size > self.end:
            self._reach(offset, size)
        record: Record = {NEWER: newer} if newer else {}
        for (name, kind, is_vector, code, _), place in present:
            at = offset + place
            if code and not is_vector:
                record[name] = number(_NUMBERS[code], at)
                continue
            at += number(_UNSIGNED, at)
            if code:
                record[name] = array(code, self._take(at + 4, number(_UNSIGNED, at) * _NUMBERS[code].size))
            elif is_vector:
                record[name] = self._tables(at, kind)
            elif kind == "string":
                record[name] = self._take(at + 4, number(_UNSIGNED, at) + 1)[:-1].decode(errors="surrogateescape")
            elif kind == "bytes":
                record[name] = self.chunk(at + 4, number(_UNSIGNED, at))
            elif not schema.variants(kind):
                record[name] = self._table(at, kind)
            elif tag := record.get(f"{name}_type"):
                record[name] = self._table(at, schema.variant(kind, tag))
        return record

    def _tables(self, offset: int, table: str) -> list[Record]:
        records = []
        for index, step in enumerate(array("I", self._take(offset + 4, 4 * self._number(_UNSIGNED, offset)))):
            if not index & 255:
                self._progress(0)
            records.append(self._table(offset + 4 + 4 * index + step, table))
        return records


def content(chunk: Chunk, start: int = 0, length: int | None = None) -> bytes:
    if isinstance(chunk, Span):
        return chunk.read(start, length)
    return chunk[start : None if length is None else start + length]
