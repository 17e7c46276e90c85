"""The files behind an open model, and the one way in which a save replaces them."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from netwright.codecs.atomic import Staging, check_writable
from netwright.codecs.storage import (
    RELOCATION,
    Chunk,
    FileStore,
    Moves,
    Span,
    Stamp,
    Store,
    counter,
    set_aside,
    write_chunks,
)
from netwright.errors import FileChangedError, SaveError
from netwright.progress import Progress
from netwright.text import quoted


@dataclass
class DataFile:
    """A file of weights beside the model."""

    location: str
    chunks: list[Chunk]
    moves: Moves
    """The spans that are in it once it is written."""


@dataclass
class SavePlan:
    """Everything that one save puts on disk."""

    model: list[Chunk] = field(default_factory=list)
    new_files: list[DataFile] = field(default_factory=list)
    kept_files: list[Store] = field(default_factory=list)
    """Files of weights that are already where the saved model looks for them."""
    found_files: list[DataFile] = field(default_factory=list)
    """Files of weights of which an identical copy is already there."""
    text_form: str = ""
    losses: list[str] = field(default_factory=list)
    """What the model has and the saved file will lack."""
    notice: str = ""
    """What the user did not ask for, and must be told."""


class Origin:
    """Where a model was read from or last saved to."""

    def __init__(self, store: Store, path: Path | None) -> None:
        self.store = store
        self.path = path
        """As the user gave it, made absolute. It may be a link."""
        self.stores = [store]
        """Every file that the model or its history may still read."""
        self.data_stores: list[Store] = []
        """The files of weights that the model on disk names."""
        self.text_form = ""
        """The codec's name for the form of the file, if it is text."""
        self.notice = ""
        """That of the latest save."""
        self._made_for: dict[FileStore, set[Path]] = {}
        """The files of weights that saves of this model made, with the saved models that name them."""

    @property
    def data_files(self) -> list[str]:
        return [store.location for store in self.data_stores]

    @property
    def faults(self) -> list[str]:
        """A sentence for each file of weights that was missing or short when it was first seen."""
        return [fault for store in self.data_stores if (fault := store.fault())]

    @property
    def is_in_cache(self) -> bool:
        """Whether the file is in Hugging Face's cache, from which other programs take it for the published model."""
        folders = self.path.parents if self.path else ()
        return any(folder.name.startswith(("models--", "datasets--")) for folder in folders)

    @property
    def is_protected(self) -> bool:
        """Whether the file is read-only, or part of a download cache, and so no place for edits."""
        places = (self.path, self.path.parent) if self.path else ()
        return self.is_in_cache or any(os.path.exists(each) and not os.access(each, os.W_OK) for each in places)  # noqa: PTH110

    def is_at(self, path: Path) -> bool:
        return self.path is not None and _entry(self.path) == _entry(path)

    def disk_state(self) -> tuple[Stamp | None, ...]:
        """The model's file and its files of weights as they are now, if someone has written any; otherwise empty.

        A file that is merely gone has not been written.
        """
        if self.path is None or not isinstance(self.store, FileStore):
            return ()
        watched = [(self.path, self.store), *((store.sought_at, store) for store in self.data_stores)]
        stamps = [(Stamp.at(path), store.stamp) for path, store in watched if path]
        return tuple(now for now, _ in stamps) if any(now and now != then for now, then in stamps) else ()

    @property
    def changed_on_disk(self) -> bool:
        return bool(self.disk_state())

    def loses_nothing_at(self, destination: Path) -> bool:
        """Whether a file of weights that is missing now would be just as missing for a model saved there."""
        return (
            bool(self.path and self.path.parent.resolve() == destination.parent.resolve()) and not self.changed_on_disk
        )

    def alone_uses(self, store: Store, destination: Path) -> bool:
        """Whether `store` was made by a save of this model, and only `destination` names it."""
        return any(made.stamp == store.stamp and by == {_entry(destination)} for made, by in self._made_for.items())

    def check_destination(self, destination: Path, overwrite: bool) -> None:
        check_writable(destination)
        if not overwrite and self.is_own_file(destination) and Stamp.at(destination) not in (None, self.store.stamp):
            raise _changed(destination, "since it was opened")
        for store in self.stores:
            if store.location and isinstance(store, FileStore) and store.is_at(destination):
                raise SaveError(f"{quoted(destination.name)} holds this model's weights; choose another name.")

    def is_own_file(self, path: Path) -> bool:
        """By the name that it was opened under, or by the one that this links to."""
        return self.is_at(path) or (isinstance(self.store, FileStore) and self.store.path == _entry(path))

    def save(
        self, destination: Path, plan: SavePlan, expected: Stamp | None, progress: Progress, adopt: bool = True
    ) -> None:
        """Carry out `plan`, unless `destination` is no longer as `expected`. With `adopt`, read from the new files."""
        if not adopt and self.is_own_file(destination):
            raise SaveError(f"{quoted(destination.name)} is the model's own file; choose another name.")
        folder = destination.parent
        needed = {store.stamp for store in plan.kept_files}
        needed |= {Stamp.at(folder / each.location) for each in plan.found_files}
        superseded = [
            each for each in self._made_for if self.alone_uses(each, destination) and each.stamp not in needed
        ]
        moving = chain(plan.model, (span for each in plan.new_files + plan.found_files for span, _ in each.moves))
        saved = {chunk for chunk in moving if adopt and isinstance(chunk, Span)}
        stranded = self._stranded(destination, superseded, saved)
        advance = counter(chain(plan.model, stranded, *(new.chunks for new in plan.new_files)), progress)
        with Staging() as staging:
            for new in plan.new_files:
                path = folder / new.location
                path.parent.mkdir(parents=True, exist_ok=True)
                with staging.create(path, like=destination) as file:
                    write_chunks(file, new.chunks, advance)
            with staging.create(destination, like=destination) as file:
                inline = write_chunks(file, plan.model, advance)
            set_aside(stranded, advance)
            progress(1)  # the last chance to cancel
            with RELOCATION:
                set_aside(self._stranded(destination, superseded, saved))  # those that another thread made meanwhile
                _check_undisturbed(destination, plan, expected, needed)
                staging.commit()
                for store, saves in self._made_for.items():
                    (saves.add if store.stamp in needed else saves.discard)(_entry(destination))
                if adopt:
                    self._adopt(destination, plan, inline)
        for store in superseded:
            del self._made_for[store]
            if store.is_at(store.path):
                with suppress(OSError):  # the save itself has succeeded
                    store.path.unlink()

    def _stranded(self, destination: Path, superseded: list[FileStore], saved: set[Span]) -> list[Span]:
        """What undo may bring back, from the files that are about to go."""
        going = {_entry(destination), *(store.path for store in superseded)}
        stores = [each for each in self.stores if isinstance(each, FileStore) and each.path in going]
        with RELOCATION:
            return [span for each in stores if each.is_at(each.path) for span in each.spans if span not in saved]

    def _adopt(self, destination: Path, plan: SavePlan, inline: Moves) -> None:
        self.data_stores = list(plan.kept_files)
        for each in plan.found_files + plan.new_files:
            store = FileStore(destination.parent / each.location, each.location)
            self._take(store, each.moves)
            self.data_stores.append(store)
            if any(each is new for new in plan.new_files):
                self._made_for[store] = {_entry(destination)}
        self.store, self.path = FileStore(destination), destination
        self.text_form, self.notice = plan.text_form, plan.notice
        self._take(self.store, inline)

    def _take(self, store: Store, moves: Moves) -> None:
        self.stores.append(store)
        for span, offset in moves:
            span.move(store, offset)


def _check_undisturbed(destination: Path, plan: SavePlan, expected: Stamp | None, needed: set[Stamp | None]) -> None:
    """A large save takes long enough for another program to write the same files."""
    if Stamp.at(destination) not in (None, expected):
        raise _changed(destination, "while it was being saved")
    folder = destination.parent
    taken = [new.location for new in plan.new_files if os.path.lexists(folder / new.location)]
    relied_on = [each.location for each in plan.kept_files if each.stamp] + [each.location for each in plan.found_files]
    if taken := taken + [location for location in relied_on if Stamp.at(folder / location) not in needed - {None}]:
        raise SaveError(f"{quoted(taken[0])} was changed by another program while the model was being saved.")


def _changed(path: Path, when: str) -> FileChangedError:
    return FileChangedError(f"{quoted(path.name)} has been changed by another program {when}.")


def _entry(path: Path) -> Path:
    """The folder entry that `path` names, without following it if it is a link."""
    return Path(os.path.realpath(path.parent), path.name)
