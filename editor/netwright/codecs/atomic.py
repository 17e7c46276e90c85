"""Writing files so that the destination is always whole: the old content, or the new."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from netwright.errors import SaveError
from netwright.text import quoted


class Staging:
    """Files written under temporary names, then put in place together. Leaving the block removes what was not.

    A symbolic link at a destination is replaced, never written through: it may lead into a shared cache.
    """

    def __init__(self) -> None:
        self._staged: list[tuple[Path, Path]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for temporary, _ in self._staged:
            with suppress(OSError):
                temporary.unlink()

    @contextmanager
    def create(self, destination: Path, like: Path) -> Iterator[BinaryIO]:
        """A file that `commit` will put at `destination`, with the permissions of `like` if that exists."""
        if destination.exists():
            if not destination.is_file():
                raise OSError(errno.EISDIR, "It is a folder or a device, not a file")
            if not os.access(destination, os.W_OK):  # renaming over it would succeed, against the owner's wish
                raise OSError(errno.EACCES, "The file is read-only")
        temporary = destination.with_name(f".netwright-{secrets.token_hex(6)}.tmp")
        with temporary.open("xb") as file:
            self._staged.append((temporary, destination))
            if like.is_file():  # before any content, which may be private
                shutil.copymode(like, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())

    def commit(self) -> None:
        """Put the files in place, in order. All but the last must be new: a failure removes them."""
        placed: list[Path] = []
        try:
            for temporary, destination in self._staged:
                if placed:  # after a power cut, a model must not be there without its data
                    _sync_folder(placed[-1].parent)
                temporary.replace(destination)
                placed.append(destination)
        except OSError:
            for destination in placed:
                destination.unlink()
            raise
        self._staged.clear()
        _sync_folder(placed[-1].parent)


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
