"""A journal on disk: frames that are only ever appended, so that a kill can spoil none but the last.

A frame is three lengths, a summary in JSON, lines of JSON, raw data, and a checksum of all that. Whatever else a later
version changes, it keeps this framing and the first summary, so that each version can name what another has left.
"""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from netwright.codecs.storage import Span, Store

_LENGTHS = struct.Struct("<3Q")
_CHECKSUM = struct.Struct("<I")

Piece = bytes | memoryview | Span


def write_frame(file: BinaryIO, summary: dict[str, Any], lines: Sequence[bytes], data: Sequence[Piece]) -> None:
    head = json.dumps(summary).encode()
    lengths = _LENGTHS.pack(len(head), sum(map(len, lines)), sum(map(len, data)))
    checksum = 0
    for piece in (lengths, head, *lines, *data):
        for block in piece.blocks() if isinstance(piece, Span) else (piece,):
            checksum = zlib.crc32(block, checksum)
            file.write(block)
    file.write(_CHECKSUM.pack(checksum))
    file.flush()


class Frame(NamedTuple):
    summary: dict[str, Any]
    lines: Span
    data: Span


def read_frames(store: Store) -> Iterator[Frame]:
    """Up to the first that is cut short or spoilt."""
    start = 0
    while (head := start + _LENGTHS.size) <= store.size:
        summary, lines, data = _LENGTHS.unpack(Span(store, start, _LENGTHS.size).read())
        end, checksum = head + summary + lines + data, 0
        if end + _CHECKSUM.size > store.size:
            return
        for block in Span(store, start, end - start).blocks():
            checksum = zlib.crc32(block, checksum)
        if Span(store, end, _CHECKSUM.size).read() != _CHECKSUM.pack(checksum):
            return
        said = json.loads(Span(store, head, summary).read())
        yield Frame(said, Span(store, head + summary, lines), Span(store, end - data, data))
        start = end + _CHECKSUM.size
