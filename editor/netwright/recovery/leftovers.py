"""Journals whose process has gone, and the documents in them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from netwright import api
from netwright.codecs.locks import claim
from netwright.codecs.storage import FileStore, MissingStore, Stamp, set_aside
from netwright.edits.history import History
from netwright.errors import Error, OpenError
from netwright.graph import Graph, Model
from netwright.progress import Progress, ignore_progress, portion
from netwright.recovery import basis
from netwright.recovery.frames import Frame, read_frames
from netwright.recovery.journal import remove
from netwright.recovery.unpacking import Unpacker
from netwright.text import quoted


class RecoveryError(Error):
    """The edits of a journal cannot be put back. The journal is as it was."""


def find_leftovers(folder: Path) -> list[Leftover]:
    """Those with unsaved edits, oldest first, each locked against other instances. The others are removed."""
    found = []
    for path in folder.glob(f"*{basis.SUFFIX}"):
        with suppress(OSError, Error):
            if not path.stat().st_size:  # its writer may have yet to claim it
                continue
            file = path.open("r+b")
            if not claim(file):
                file.close()
                continue
            store = FileStore(path)
            frames = list(read_frames(store))
            if len(frames) > 1 and frames[-1].summary.get("modified", True):
                found.append(Leftover(file, store, frames))
            else:
                remove(file, path)
    return sorted(found, key=lambda leftover: leftover.time)


class Leftover:
    """End it with `discard` or `postpone`."""

    def __init__(self, file: BinaryIO, store: FileStore, frames: list[Frame]) -> None:
        self._file = file
        self._store = store
        self._frames = frames
        self._head = frames[0].summary
        self.path = Path(self._head["path"]) if self._head["path"] else None
        self.title: str = self.path.name if self.path else self._head["title"]
        self.time = datetime.fromtimestamp(store.stamp.modified / 1e9)

    def discard(self) -> None:
        remove(self._file, self._store.path)

    def postpone(self) -> None:
        self._file.close()

    def restore(self, progress: Progress = ignore_progress) -> api.Document:
        """The document as it was, with its history. It needs nothing more of the journal."""
        with self._reading() as (start, edits):
            if start.lines:
                unpacker = Unpacker(basis.constants())
                document = _from_copy(unpacker.unpack(start, portion(progress, 0, 0.5)))
            else:
                document = self._reopen(portion(progress, 0, 0.5))
                unpacker = Unpacker(basis.as_opened(document))
            if [basis.identity(each) or None for each in basis.files_of(document.origin)] != self._head["files"]:
                raise RecoveryError(f"{quoted(self.title)} or its weights have changed or gone since it was edited.")
            for frame in _with_steps(edits, unpacker, document.history, portion(progress, 0.5, 1)):
                document.history.go_to(frame.summary["position"])
            set_aside(unpacker.borrowed)
            return document

    def save_recipe(self, path: Path) -> None:
        """Write the commands down. That takes no model, so it also works when `restore` does not."""
        from netwright.api import recipes

        with self._reading() as (start, edits):
            if start.lines:
                unpacker = Unpacker(basis.constants())
                history = _from_copy(unpacker.unpack(start, ignore_progress)).history
            else:
                absent = MissingStore("", "An edit needs weights of the model as it was.")
                unpacker = Unpacker([absent] * edits[0].summary["root"])
                history = History(Model("", Graph("")))
            for frame in _with_steps(edits, unpacker, history, ignore_progress):
                history.position = frame.summary["position"]
            recipes.save(history, path)

    def _reopen(self, progress: Progress) -> api.Document:
        assert self.path
        try:
            return api.open(self.path, progress=progress)
        except OpenError as error:
            raise RecoveryError(str(error)) from error

    @contextmanager
    def _reading(self) -> Iterator[tuple[Frame, list[Frame]]]:
        if self._head["version"] != basis.VERSION:
            raise RecoveryError(f"The edits to {quoted(self.title)} were recorded by a newer Netwright; use that one.")
        try:
            with api.collector_paused():
                start, *edits = self._frames
                yield start, edits
        except OSError as error:
            raise RecoveryError(f"Cannot restore the edits to {quoted(self.title)}: {error.strerror}.") from error
        except (ValueError, TypeError, LookupError, AttributeError, ImportError) as error:
            raise RecoveryError(f"The record of the edits to {quoted(self.title)} is damaged.") from error


def _from_copy(parts: Any) -> api.Document:
    model, origin, opened_as, steps, position, saved = parts
    document = api.Document(model, origin)
    document.opened_as = opened_as
    document.history.steps, document.history.position, document.history.saved = steps, position, saved
    for store in basis.files_of(origin):
        now = Stamp.at(store.path)
        if now and (now.size, now.modified) == (store.size, store.stamp.modified):
            store.stamp = now  # a restart can renumber devices
    return document


def _with_steps(edits: list[Frame], unpacker: Unpacker, history: History, progress: Progress) -> Iterator[Frame]:
    """Each frame, after any new step that it has is in `history`, ready for redo."""
    for number, frame in enumerate(edits):
        progress(number / len(edits))
        if frame.lines:
            history.steps[history.position :] = [unpacker.unpack(frame, ignore_progress)]
        yield frame
