"""The files behind an open model, and the one way in which a save replaces them."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from netwright.codecs.atomic import Staging
from netwright.codecs.storage import RELOCATION, Chunk, FileStore, Moves, Span, Store, set_aside, write_chunks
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


class Origin:
    """Where a model was read from or last saved to."""

    def __init__(self, store: Store, path: Path | None) -> None:
        self.store = store
        self.path = path
        """As the user gave it, made absolute. It may be a link."""
        self.stores = [store]
        """Every file that the model or its history may still read."""
        self.data_files: list[str] = []
        """The files of weights that the model on disk names."""
        self._made_for: dict[FileStore, set[Path]] = {}
        """The files of weights that saves of this model made, with the saved models that name them."""

    def is_at(self, path: Path) -> bool:
        return self.path is not None and _entry(self.path) == _entry(path)

    @property
    def changed_on_disk(self) -> bool:
        """Whether someone else has written the file. One that is merely gone has not changed."""
        if self.path is None or not isinstance(self.store, FileStore):
            return False
        return self.path.exists() and not self.store.is_at(self.path)

    def alone_uses(self, store: Store, destination: Path) -> bool:
        """Whether `store` was made by a save of this model, and only `destination` names it."""
        return isinstance(store, FileStore) and self._made_for.get(store) == {_entry(destination)}

    def check_destination(self, destination: Path, overwrite: bool) -> None:
        if self.is_at(destination) and self.changed_on_disk and not overwrite:
            raise FileChangedError(
                f"{quoted(destination.name)} has been changed by another program since it was opened."
            )
        for store in self.stores:
            if store.location and isinstance(store, FileStore) and store.is_at(destination):
                raise SaveError(f"{quoted(destination.name)} holds this model's weights; choose another name.")

    def save(self, destination: Path, plan: SavePlan, progress: Progress) -> None:
        """Carry out `plan`, and read from the new files from now on."""
        total = sum(len(chunk) for chunks in (plan.model, *(new.chunks for new in plan.new_files)) for chunk in chunks)
        advance = _counter(total, progress)
        superseded = [
            store for store in self._made_for if self.alone_uses(store, destination) and store not in plan.kept_files
        ]
        with Staging() as staging:
            for new in plan.new_files:
                path = destination.parent / new.location
                if destination.parent.is_dir():
                    path.parent.mkdir(parents=True, exist_ok=True)
                with staging.create(path, like=destination) as file:
                    write_chunks(file, new.chunks, advance)
            with staging.create(destination, like=destination) as file:
                inline = write_chunks(file, plan.model, advance)
            saved = chain(inline, *(each.moves for each in plan.new_files + plan.found_files))
            self._rescue_history(destination, superseded, {span for span, _ in saved})
            progress(1)  # the last chance to cancel
            with RELOCATION:
                staging.commit()
                self._adopt(destination, plan, inline)
        for store in superseded:
            del self._made_for[store]
            if store.is_at(store.path):
                with suppress(OSError):  # the save itself has succeeded
                    store.path.unlink()

    def _rescue_history(self, destination: Path, superseded: list[FileStore], saved: set[Span]) -> None:
        """Copy out what undo may bring back, from the files that are about to go."""
        replaced = [
            store for store in self.stores if isinstance(store, FileStore) and store.path == _entry(destination)
        ]
        for store in replaced + superseded:
            if store.is_at(store.path):
                with RELOCATION:
                    unsaved = [span for span in store.spans if span not in saved]
                set_aside(unsaved)

    def _adopt(self, destination: Path, plan: SavePlan, inline: Moves) -> None:
        for store, saves in self._made_for.items():
            (saves.add if store in plan.kept_files else saves.discard)(_entry(destination))
        for each in plan.found_files:
            self._take(FileStore(destination.parent / each.location, each.location), each.moves)
        for each in plan.new_files:
            store = FileStore(destination.parent / each.location, each.location)
            self._take(store, each.moves)
            self._made_for[store] = {_entry(destination)}
        self.store, self.path = FileStore(destination), destination
        self._take(self.store, inline)
        self.data_files = [store.location for store in plan.kept_files]
        self.data_files += [each.location for each in plan.found_files + plan.new_files]

    def _take(self, store: Store, moves: Moves) -> None:
        self.stores.append(store)
        for span, offset in moves:
            span.move(store, offset)


def _entry(path: Path) -> Path:
    """The folder entry that `path` names, without following it if it is a link."""
    return Path(os.path.realpath(path.parent), path.name)


def _counter(total: int, progress: Progress) -> Callable[[int], None]:
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(done / max(total, 1))

    return advance
