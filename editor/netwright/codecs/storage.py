"""Bytes that stay on disk until they are needed.

No file is kept open or mapped: people re-export over an open model, a truncated mapping kills the process, and Windows
cannot replace an open file. Each batch of reads opens the file and checks that it is still the same one.
"""

from __future__ import annotations

import io
import os
import stat
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from netwright.errors import DataError
from netwright.progress import Progress
from netwright.text import quoted

BLOCK = 1 << 19  # small enough to stay in the cache between its read and its write

RELOCATION = threading.RLock()
"""Held while a save replaces a file and points spans at the new one, so that no reader sees the moment between."""


class Stamp(NamedTuple):
    """What tells one state of a file from another."""

    device: int
    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> Stamp:
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)

    @classmethod
    def at(cls, path: Path) -> Stamp | None:
        """That of the file to which `path` leads, if there is one."""
        try:
            return cls.of(path.stat())
        except OSError:
            return None


class Store:
    """Somewhere that spans point into."""

    size = 0
    is_data_file = False
    """Whether it is a file of weights beside a model."""
    location = ""
    """For such a file, the relative path by which the model names it."""
    sought_at: Path | None = None
    """Where it is, or would have to be, before any link is followed."""
    stamp: Stamp | None = None

    def __init__(self) -> None:
        self.spans: weakref.WeakSet[Span] = weakref.WeakSet()

    def fault(self) -> str:
        """Why it cannot give all that its spans point to, if it cannot."""
        with RELOCATION:
            return self.shortfall(max((span.offset + span.length for span in self.spans), default=0))

    def shortfall(self, needed: int) -> str:
        if needed <= self.size:
            return ""
        return f"{quoted(self.location)} is too short: it has {self.size:,} bytes, and the model needs {needed:,}."

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        raise NotImplementedError
        yield


class MemoryStore(Store):
    def __init__(self, data: bytes) -> None:
        super().__init__()
        self._data = data
        self.size = len(data)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        yield io.BytesIO(self._data)


class MissingStore(Store):
    """A file of weights that cannot be had. Reading it gives the reason."""

    def __init__(self, location: str, reason: str, sought_at: Path | None = None) -> None:
        super().__init__()
        self.is_data_file = True
        self.location = location
        self.reason = reason
        self.sought_at = sought_at

    def fault(self) -> str:
        return self.reason

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        raise DataError(self.reason)
        yield


class FileStore(Store):
    """A file as it is now. Once anyone changes it, reading is refused. Raises `OSError` if there is no such file."""

    stamp: Stamp

    def __init__(self, path: Path, location: str = "") -> None:
        super().__init__()
        self.sought_at = path
        self.path = Path(os.path.realpath(path))  # unlike `resolve`, it leaves a loop of links to `stat`
        self.is_data_file = bool(location)
        self.location = location
        self._name = location or path.name
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would hang
            raise OSError(0, "It is a folder" if stat.S_ISDIR(status.st_mode) else "It is not a regular file")
        self.stamp = Stamp.of(status)
        self.size = self.stamp.size

    def is_at(self, path: Path) -> bool:
        """Whether `path` leads to this file, unchanged."""
        return Stamp.at(path) == self.stamp

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise DataError(f"Cannot read {quoted(self._name)}: {error.strerror}.") from error
        with file:
            self._check(file)
            try:
                yield file
            except Exception:
                self._check(file)  # a change under the reader is the true cause
                raise
            self._check(file)

    def _check(self, file: BinaryIO) -> None:
        if Stamp.of(os.fstat(file.fileno())) != self.stamp:
            raise DataError(f"{quoted(self._name)} has changed on disk since it was opened, so its weights are gone.")


class ScratchStore(Store):
    """A private file with no name, so that it goes with the last of its spans, or with a process that is killed."""

    def __init__(self) -> None:
        super().__init__()
        self.file = tempfile.TemporaryFile(prefix="netwright-")  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.raw.close)  # without flushing, which fails again on a full disk

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        yield cast(BinaryIO, _Cursor(self))


class _Cursor:
    """One reader's position in a file that threads share."""

    def __init__(self, store: ScratchStore) -> None:
        self._store = store
        self._position = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        self._position = offset + (self._position if whence == os.SEEK_CUR else 0)

    def read(self, length: int) -> bytes:
        with self._store.lock:
            self._store.file.seek(self._position)
            data = self._store.file.read(length)
        self._position += len(data)
        return data


class Span:
    """A stretch of bytes in a store. Its content never changes, but a save moves it to the file that it wrote."""

    __slots__ = ("__weakref__", "length", "offset", "store")

    def __init__(self, store: Store, offset: int, length: int) -> None:
        self.store = store
        self.offset = offset
        self.length = length
        with RELOCATION:
            store.spans.add(self)

    @classmethod
    def of(cls, data: bytes) -> Span:
        return cls(MemoryStore(data), 0, len(data))

    def __len__(self) -> int:
        return self.length

    def move(self, store: Store, offset: int) -> None:
        with RELOCATION:
            self.store.spans.discard(self)
            self.store, self.offset = store, offset
            store.spans.add(self)

    def check(self) -> None:
        """Raise `DataError` unless all of the span can be read."""
        with self._open():
            pass

    def read(self, start: int = 0, length: int | None = None) -> bytes:
        with self._open() as file:
            file.seek(start, os.SEEK_CUR)
            return file.read(self.length - start if length is None else length)

    def blocks(self) -> Iterator[bytes]:
        """The content, a block at a time."""
        with self._open() as file:
            for start in range(0, self.length, BLOCK):
                yield file.read(min(BLOCK, self.length - start))

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        with ExitStack() as stack:
            with RELOCATION:
                store, offset = self.store, self.offset
                file = stack.enter_context(store.open())
            if shortfall := store.shortfall(offset + self.length):
                raise DataError(shortfall)
            file.seek(offset)
            yield file


Chunk = bytes | Span
"""A piece of a file that is being written."""

Moves = list[tuple[Span, int]]
"""Spans, each with the offset at which it was written."""


def blocks(chunk: Chunk) -> Iterable[bytes]:
    return chunk.blocks() if isinstance(chunk, Span) else (chunk,)


def write_chunks(file: BinaryIO, chunks: Iterable[Chunk], advance: Callable[[int], None]) -> Moves:
    """Stream `chunks` into `file`, telling `advance` the size of each block."""
    moves = []
    for chunk in chunks:
        if isinstance(chunk, Span):
            moves.append((chunk, file.tell()))
        for block in blocks(chunk):
            file.write(block)
            advance(len(block))
    return moves


def counter(chunks: Iterable[Chunk], progress: Progress) -> Callable[[int], None]:
    """An `advance` that reports what share of `chunks` has been written."""
    done, total = 0, max(sum(map(len, chunks)), 1)

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(done / total)

    return advance


def holds(path: Path, chunks: list[Chunk], progress: Progress) -> bool:
    """Whether `path` is a file of exactly this content."""
    if not path.is_file() or path.stat().st_size != sum(map(len, chunks)) or not os.access(path, os.R_OK):
        return False
    advance = counter(chunks, progress)
    with path.open("rb") as file:
        for block in chain.from_iterable(map(blocks, chunks)):
            if file.read(len(block)) != block:
                return False
            advance(len(block))
    return True


def set_aside(spans: list[Span], advance: Callable[[int], None] = lambda size: None) -> None:
    """Move `spans` to a private temporary file, which goes when the last of them does."""
    if not spans:
        return
    store = ScratchStore()
    moves = write_chunks(store.file, spans, advance)
    store.file.flush()
    store.size = store.file.tell()
    for span, offset in moves:
        span.move(store, offset)


def join(chunks: Iterable[Chunk]) -> bytes:
    buffer = io.BytesIO()
    write_chunks(buffer, chunks, lambda size: None)
    return buffer.getvalue()
