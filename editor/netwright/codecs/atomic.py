"""Writing files so that the destination is always whole: the old content, or the new."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from netwright.codecs.locks import claim
from netwright.errors import SaveError
from netwright.text import quoted

_TEMPORARY = ".netwright-{}.tmp"
_STRIDE = 2 << 20


class _EagerFile(io.FileIO):
    """Sends its content to the disk as it comes. The last flush, which cannot be cancelled, then has little to do.

    What has reached the disk leaves the cache, so a large save reuses the same memory and evicts nothing else.
    """

    _sent = 0

    def write(self, data: Any, /) -> int:
        count = super().write(data)
        if sys.platform == "linux" and (end := self.tell()) - self._sent >= _STRIDE:
            os.posix_fadvise(self.fileno(), 0, end, os.POSIX_FADV_DONTNEED)
            self._sent = end
        return count


class Staging:
    """Files written under temporary names, then put in place together. Leaving the block removes what was not.

    A symbolic link at a destination is replaced, never written through: it may lead into a shared cache.
    """

    def __init__(self) -> None:
        self._staged: list[tuple[BinaryIO, Path, Path]] = []
        self._placed: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for file, temporary, _ in self._staged:
            with suppress(OSError):  # on a full disk, flushing fails again
                file.close()
            with suppress(OSError):
                temporary.unlink()
        if self._placed:
            _sync_folder(self._placed[-1].parent)

    @contextmanager
    def create(self, destination: Path, like: Path) -> Iterator[BinaryIO]:
        """A file that `commit` will put at `destination`, with the owner and permissions of `like` if that exists."""
        check_writable(destination)
        _remove_leftovers(destination.parent)
        temporary = destination.with_name(_TEMPORARY.format(os.urandom(6).hex()))
        file = io.BufferedWriter(_EagerFile(temporary, "xb"))
        self._staged.append((file, temporary, destination))
        claim(file)
        if like.is_file():  # before any content, which may be private
            _copy_permissions(like.stat(), temporary)
        yield file
        file.flush()
        os.fsync(file.fileno())

    def commit(self) -> None:
        """Put the files in place, in order. All but the last must be new: a failure removes them."""
        try:
            for file, temporary, destination in self._staged:
                if self._placed:  # after a power cut, a model must not be there without its data
                    _sync_folder(self._placed[-1].parent)
                if sys.platform == "win32":  # which cannot rename an open file
                    file.close()
                temporary.replace(destination)
                self._placed.append(destination)
                with suppress(OSError):  # all of it is on disk already
                    file.close()
        except OSError:
            while self._placed:
                self._placed.pop().unlink()
            raise
        self._staged.clear()


def check_writable(destination: Path) -> None:
    """Raise the `OSError` that replacing `destination` would, or should, end in."""
    destination.parent.stat()
    if destination.exists():
        if not destination.is_file():
            raise OSError(errno.EISDIR, "It is a folder or a device, not a file")
        if not os.access(destination, os.W_OK):  # renaming over it would succeed, against the owner's wish
            raise OSError(errno.EACCES, "The file is read-only")


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    """As far as the system lets us: only root gives a file away, and some file systems have no modes."""
    if sys.platform != "win32":
        for owner in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(path, *owner)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(status.st_mode))


def _remove_leftovers(folder: Path) -> None:
    """Those of saves that were killed. An empty one may be so new that its writer has yet to claim it."""
    for path in folder.glob(_TEMPORARY.format("[0-9a-f]" * 12)):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size:
                with path.open("r+b") as file:
                    abandoned = claim(file)
                if abandoned:
                    path.unlink()


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def reporting_failure(destination: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a `SaveError`."""
    try:
        yield
    except OSError as error:
        raise SaveError(f"Cannot write {quoted(str(destination))}: {error.strerror or error}.") from error


@contextmanager
def replacing(destination: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `destination` once the block ends without an error."""
    with reporting_failure(destination), Staging() as staging:
        with staging.create(destination, like=destination) as file:
            yield file
        staging.commit()
