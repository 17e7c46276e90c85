"""Protobuf's framing, read and patched directly.

Protobuf decodes the values; this module only finds where fields begin and end. That lets weights stay on disk, and lets
the writer keep every byte that it was not asked to change, whichever legal encoding the file uses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from google.protobuf.message import DecodeError

from netwright.codecs.storage import Chunk, Span, Store

VARINT, FIXED64, DELIMITED, GROUP_START, GROUP_END, FIXED32 = range(6)

LARGE = 4096
"""A field below this size is simply kept in memory."""

MAX_FIELDS = 3_000_000
"""Of a file, not counting those inside small messages: a million nodes, each with a weight and a stated type."""

_BUFFER = 1 << 16
_LOOKAHEAD = LARGE + 20  # any small field with its tag and length
_MAX_DEPTH = 100  # protobuf's own limit

Field: TypeAlias = "tuple[int, bytes, Body]"
"""The tag; the tag and length as they were encoded; the content."""
Message: TypeAlias = "bytes | list[Field]"
Body: TypeAlias = "bytes | list[Field] | Span"


def tag(number: int, wire_type: int = DELIMITED) -> int:
    return number << 3 | wire_type


@dataclass
class Outline:
    """Where weights can be in one type of message, by tag."""

    children: dict[int, Outline] = field(default_factory=dict)
    payloads: frozenset[int] = frozenset()
    items: frozenset[int] = frozenset()
    """Lists that are stored an item a field. There can be millions, so such a message is left to protobuf, whole."""


_FLAT = Outline()


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _read_varint(buffer: bytes, at: int) -> tuple[int, int]:
    number = 0
    for shift in range(0, 70, 7):
        byte = buffer[at]
        at += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number, at
    raise DecodeError("a number is too long")


def _skip(buffer: bytes, at: int, field_tag: int, depth: int = 0) -> int:
    """The end of the content of a field whose tag ends at `at`."""
    wire_type = field_tag & 7
    if field_tag < 8 or field_tag >> 32 or depth > _MAX_DEPTH:
        raise DecodeError("a field has no valid number")
    if wire_type == VARINT:
        return _read_varint(buffer, at)[1]
    if wire_type in (FIXED32, FIXED64):
        return at + (4 if wire_type == FIXED32 else 8)
    if wire_type == DELIMITED:
        length, at = _read_varint(buffer, at)
        return at + length
    if wire_type != GROUP_START:
        raise DecodeError("a field has no valid type")
    while True:
        inner, at = _read_varint(buffer, at)
        if inner == field_tag + 1:
            return at
        at = _skip(buffer, at, inner, depth + 1)


class Skimmer:
    """Reads the framing of a store, leaving large payloads where they are."""

    def __init__(self, store: Store | None, read: Callable[[int, int], bytes]) -> None:
        self._store = store
        self._read = read
        self._count = 0

    def scan(self, start: int, end: int, outline: Outline, depth: int = 0) -> Message:
        if depth > _MAX_DEPTH:
            raise DecodeError("its parts are nested too deeply")
        found: list[Field] = []
        buffer, base, at, refill = b"", start, 0, 0
        try:
            while base + at < end:
                if at >= refill:
                    if self._store and self._count + len(found) > MAX_FIELDS:
                        raise DecodeError(f"it has more than {MAX_FIELDS:,} parts")
                    base, at = base + at, 0
                    buffer = self._read(base, min(_BUFFER, end - base))
                    refill = len(buffer) - (_LOOKAHEAD if base + len(buffer) < end else 0)
                first = at
                field_tag = buffer[at]
                at += 1
                if field_tag > 0x7F:
                    field_tag, at = _read_varint(buffer, first)
                if field_tag in outline.items:
                    return self._read(start, end - start)
                if field_tag & 7 == DELIMITED and 8 < field_tag < 1 << 32:
                    length = buffer[at]
                    at += 1
                    if length > 0x7F:
                        length, at = _read_varint(buffer, at - 1)
                else:
                    length = self._length(buffer, at, field_tag, base + at, end)
                if base + at + length > end:
                    raise IndexError
                if length < LARGE:
                    found.append((field_tag, buffer[first:at], buffer[at : at + length]))
                else:
                    found.append(
                        (field_tag, buffer[first:at], self._large(field_tag, base + at, length, outline, depth))
                    )
                at += length
        except IndexError:
            raise DecodeError("it ends in the middle of a field") from None
        self._count += len(found)
        return found

    def _length(self, buffer: bytes, at: int, field_tag: int, start: int, end: int) -> int:
        """The length of content that does not state it. Only parsing a group shows how much of it to read."""
        while True:
            try:
                return _skip(buffer, at, field_tag) - at
            except IndexError:
                wanted = min(2 * (len(buffer) - at) + LARGE, end - start)
                if wanted <= len(buffer) - at:
                    raise
                buffer, at = self._read(start, wanted), 0
                if len(buffer) < wanted:
                    raise

    def _large(self, field_tag: int, start: int, length: int, outline: Outline, depth: int) -> Body:
        if field_tag in outline.children:
            return self.scan(start, start + length, outline.children[field_tag], depth + 1)
        if field_tag in outline.payloads and self._store:
            return Span(self._store, start, length)
        return self._read(start, length)


def fields(message: Message) -> list[Field]:
    if isinstance(message, list):
        return message
    found = Skimmer(None, lambda start, length: message[start : start + length]).scan(0, len(message), _FLAT)
    assert isinstance(found, list)
    return found


def bodies(message: Message, wanted: int) -> list[Body]:
    return [body for field_tag, _, body in fields(message) if field_tag == wanted]


def children(message: Message, wanted: int) -> list[Message]:
    """The items of a repeated field of messages."""
    return [body for field_tag, _, body in fields(message) if field_tag == wanted and not isinstance(body, Span)]


def child(message: Message, wanted: int) -> Message | None:
    """A singular field that is a message. By protobuf's rules, several occurrences merge."""
    found = children(message, wanted)
    if len(found) > 1:
        return [each for part in found for each in fields(part)]
    return found[0] if found else None


def in_memory(message: Message) -> bytes:
    """The message without its large parts, for protobuf to decode."""
    if isinstance(message, bytes):
        return message
    return b"".join([head + body for _, head, body in message if isinstance(body, bytes)])


def size(body: Body) -> int:
    if isinstance(body, list):
        return sum([len(head) + size(inner) for _, head, inner in body])
    return len(body)


def chunks(body: Body) -> Iterator[Chunk]:
    """The encoded bytes, in order."""
    if not isinstance(body, list):
        yield body
        return
    for _, head, inner in body:
        if isinstance(inner, bytes) and len(inner) < LARGE:
            yield head + inner
        else:
            yield head
            yield from chunks(inner)


Changes = Mapping[int, Sequence[Body]]
"""For each tag, what its occurrences are to be."""


def patch(message: Message, changes: Changes) -> Message:
    """`message` with `changes`, and every other byte as it was. If nothing differs, the very same object.

    Occurrences are replaced one for one where they stand. Further ones follow the last, and a new tag goes where
    protobuf would put it.
    """
    if not changes:
        return message
    old = fields(message)
    last = {field_tag: index for index, (field_tag, _, _) in enumerate(old) if field_tag in changes}
    pending = {field_tag: iter(wanted) for field_tag, wanted in changes.items()}
    absent = sorted((field_tag for field_tag in changes if field_tag not in last), reverse=True)
    new: list[Field] = []

    def append_rest(field_tag: int) -> None:
        new.extend(_field(field_tag, body) for body in pending[field_tag])

    for index, each in enumerate(old):
        field_tag = each[0]
        while absent and absent[-1] < field_tag:
            append_rest(absent.pop())
        if field_tag not in changes:
            new.append(each)
            continue
        body = next(pending[field_tag], None)
        if body is not None:
            new.append(each if body is each[2] or body == each[2] else _field(field_tag, body))
        if index == last[field_tag]:
            append_rest(field_tag)
    while absent:
        append_rest(absent.pop())
    return message if new == old else new


def with_child(message: Message, wanted: int, part: Message) -> Message:
    """`message` with the singular field that `child` reads set to `part`."""
    return message if (part or b"") == (child(message, wanted) or b"") else patch(message, {wanted: [part]})


def _field(field_tag: int, body: Body) -> Field:
    length = varint(size(body)) if field_tag & 7 == DELIMITED else b""
    if isinstance(body, list) and all(isinstance(inner, bytes) for _, _, inner in body):
        body = in_memory(body)  # far smaller than the list
    return field_tag, varint(field_tag) + length, body
