"""Writing a document's edits down as they happen."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from netwright.api import Document, collector_paused
from netwright.codecs.locks import claim
from netwright.codecs.storage import FileStore, ScratchStore, Store
from netwright.edits.history import Step
from netwright.edits.primitives import Primitive
from netwright.errors import Error
from netwright.recovery import basis
from netwright.recovery.frames import write_frame
from netwright.recovery.packing import Packed, Packer

_PATIENCE = 0.005  # seconds that an edit waits for its record; one with a large tensor is finished behind it
_NOTHING = Packed(0, [], [])


class Journal:
    """A file in `folder` for as long as `document` has been edited since it was opened or saved.

    It starts from the model's file if the document is just as that was opened. Otherwise it starts from a copy of the
    document with its history, in which the weights that are in the model's files are only pointed to. Making it takes
    time for a large model, so do that on a worker, while the document holds still; then `start` it.
    """

    def __init__(self, document: Document, folder: Path, title: str) -> None:
        self._document = document
        self._folder = folder
        self._title = title
        self._writer = ThreadPoolExecutor(1, "journal")
        self._latest: Future[None] | None = None
        self._file: tuple[BinaryIO, Path] | None = None
        self._on_failure: Callable[[str], None] | None = None
        self._failure = ""
        self._begin(from_file=document.path is not None and not document.history.steps and self._never_saved())

    def start(self, on_failure: Callable[[str], None]) -> None:
        """`on_failure` is told, on any thread, why the journal has stopped. It starts again after the next save."""
        self._on_failure = on_failure
        self._document.history.subscribe(self._record, first=True)
        if self._failure:
            self._fail(self._failure)
        if self._document.modified:
            self._record(())

    def follow_save(self) -> None:
        """Start afresh from the saved model. Like making the journal, it belongs on a worker."""
        self._writer.submit(self._remove).result()
        self._failure = ""
        self._begin(from_file=False)

    def flush(self) -> bool:
        """Wait until all is on disk, and say whether it is."""
        self._writer.submit(self._guarded, self._sync).result()
        return not self._failure

    def close(self) -> None:
        """Stop, and remove the file."""
        if self._on_failure:
            self._document.history.unsubscribe(self._record)
        self._writer.submit(self._remove)
        self._writer.shutdown(wait=False)
        if self._latest is None or self._latest.done():
            self._writer.shutdown()

    def _never_saved(self) -> bool:
        origin = self._document.origin
        return origin.store is origin.stores[0]

    def _begin(self, from_file: bool) -> None:
        document, history = self._document, self._document.history
        self._store = document.origin.store
        self._packer = Packer(basis.as_opened(document) if from_file else basis.constants(), self._lasts)
        self._start: Packed | None = _NOTHING
        """The first frame, which is written only once there is an edit to follow it."""
        if not from_file:
            parts = document.model, document.origin, document.opened_as, history.steps, history.position, history.saved
            self._start = self._pack(parts)

    def _lasts(self, store: Store) -> bool:
        """Another model's file may be saved over at any time, but files of weights are never changed."""
        if isinstance(store, FileStore):
            return store is self._store or store.is_data_file or not store.is_at(store.path)
        return not isinstance(store, ScratchStore)

    def _pack(self, root: object) -> Packed:
        try:
            with collector_paused():
                return self._packer.pack(root)
        except Exception as error:  # whatever it is, the edit or the save itself has succeeded
            self._fail(str(error))
            return _NOTHING

    def _pack_step(self, step: Step) -> Packed:
        """As redo would find it: what it adds to the model is not yet linked in."""
        for primitive in step.inverse():
            primitive.apply(step.model)
        try:
            return self._pack(step)
        finally:
            for primitive in step.primitives:
                primitive.apply(step.model)

    def _record(self, primitives: Sequence[Primitive]) -> None:
        document, history = self._document, self._document.history
        if document.origin.store is not self._store:
            self.follow_save()
        packed = _NOTHING
        if not self._failure and history.latest and not self._packer.knows(history.latest):
            packed = self._pack_step(history.latest)
        if self._failure:
            return
        if self._start:
            path = document.path and str(document.path)
            head = {"version": basis.VERSION, "title": self._title, "path": path}
            self._writer.submit(self._guarded, self._create, head, basis.files_of(document.origin), self._start)
            self._start = None
        summary = {"position": history.position, "modified": history.modified}
        self._latest = self._writer.submit(self._guarded, self._append, summary, packed)
        self._writer.submit(self._sync_if_last, self._latest)
        wait([self._latest], _PATIENCE)

    def _fail(self, cause: str) -> None:
        self._failure = cause
        if self._on_failure:
            self._on_failure(f"Edits cannot be kept for recovery after a crash, so save often: {cause.rstrip('.')}.")

    # The rest runs on the writer's thread.

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            if not self._failure:
                work(*arguments)
        except (OSError, Error) as error:
            self._fail(getattr(error, "strerror", None) or str(error))

    def _create(self, head: dict[str, Any], files: list[FileStore], start: Packed) -> None:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(basis.SUFFIX, "", self._folder)  # for its owner's eyes alone
        self._file = os.fdopen(descriptor, "wb"), Path(name)
        claim(self._file[0])
        self._append(head | {"files": [basis.identity(store) for store in files]}, start)

    def _append(self, summary: dict[str, Any], packed: Packed) -> None:
        assert self._file
        write_frame(self._file[0], summary | {"root": packed.root}, packed.lines, packed.data)

    def _sync_if_last(self, appended: Future[None]) -> None:
        if appended is self._latest:
            self._guarded(self._sync)

    def _sync(self) -> None:
        if self._file:
            os.fsync(self._file[0].fileno())

    def _remove(self) -> None:
        if self._file:
            (file, path), self._file = self._file, None
            remove(file, path)


def remove(file: BinaryIO, path: Path) -> None:
    """Emptied while it is still locked, so that no other instance takes it for one that a crash has left."""
    with suppress(OSError), file:
        file.truncate(0)
    with suppress(OSError):
        path.unlink()
