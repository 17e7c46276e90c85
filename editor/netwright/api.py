"""What `import netwright` offers. The window and the command line go through it too."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from netwright import codecs, ops
from netwright.codecs.origin import Origin
from netwright.edits import attributes, names
from netwright.edits.history import History
from netwright.errors import EditError, NotFoundError, SaveError
from netwright.graph import Graph, Kind, Model, Node, Tensor, Value
from netwright.progress import Progress, ignore_progress
from netwright.text import quoted

PathLike = str | os.PathLike[str]


class Document:
    """An open model with its history. Each edit is one step of undo; a refused one raises and changes nothing."""

    def __init__(self, model: Model, origin: Origin) -> None:
        self.model = model
        self.origin = origin
        self.history = History(model)

    @property
    def graph(self) -> Graph:
        """The main graph."""
        return self.model.graph

    @property
    def path(self) -> Path | None:
        """Where the model was opened from or last saved to."""
        return self.origin.path

    @property
    def modified(self) -> bool:
        return self.history.modified

    def node(self, node: Node | str) -> Node:
        """The node of this name."""
        if isinstance(node, str):
            return self.model.node(node)
        if node not in self.model.node_index:
            raise NotFoundError(f"The node {quoted(node.name)} is not in this model.")
        return node

    def value(self, value: Value | str) -> Value:
        """The value of this name."""
        if isinstance(value, str):
            return self.model.value(value)
        if value not in self.model.value_index:
            raise NotFoundError(f"The value {quoted(value.name)} is not in this model.")
        return value

    def tensor(self, value: Value | str) -> Tensor:
        """The data of an initializer, or of a Constant node's output. Nothing is read until it is asked for."""
        value = self.value(value)
        tensor = ops.constant_of(self.model, value)
        if tensor is None:
            raise NotFoundError(f"{quoted(value.name)} is not a weight or a constant.")
        return tensor

    def set_attribute(self, node: Node | str, name: str, value: object, kind: Kind | None = None) -> None:
        """The operator's spec checks the value and decides how it is stored; `kind` is for operators that have none."""
        with self.history.transaction() as step:
            attributes.set_attribute(step, self.node(node), name, value, kind)

    def unset_attribute(self, node: Node | str, name: str) -> None:
        with self.history.transaction() as step:
            attributes.unset_attribute(step, self.node(node), name)

    def rename(self, element: Node | Value | str, name: str) -> None:
        """Rename a node, or a value wherever it is mentioned. A string names a value."""
        with self.history.transaction() as step:
            names.rename(step, self.node(element) if isinstance(element, Node) else self.value(element), name)

    def undo(self) -> None:
        if self.history.latest is None:
            raise EditError("There is nothing to undo.")
        self.history.go_to(self.history.position - 1)

    def redo(self) -> None:
        if self.history.undone is None:
            raise EditError("There is nothing to redo.")
        self.history.go_to(self.history.position + 1)

    def save(
        self,
        path: PathLike | None = None,
        *,
        external_data: bool | None = None,
        overwrite: bool = False,
        progress: Progress = ignore_progress,
    ) -> None:
        """Save atomically, by default in place. `path` becomes the document's path.

        `external_data` moves the weights out of the model file or into it; by default they stay as they are.
        `overwrite` allows replacing the document's own file after another program has changed it.
        """
        destination = self.path if path is None else Path(path).expanduser()
        if destination is None:
            raise SaveError("The model has no file yet; give a path to save it to.")
        with self.history.frozen("The model cannot be changed while it is being saved."), collector_paused():
            codecs.save(
                self.model,
                self.origin,
                destination,
                external_data=external_data,
                overwrite=overwrite,
                progress=progress,
            )
            self.history.mark_saved()

    def dump(self) -> bytes:
        """The model as the bytes of one file, with any external weights inlined."""
        with collector_paused():
            return codecs.codec(self.model.format).dump(self.model)


def open(path: PathLike, *, progress: Progress = ignore_progress) -> Document:
    """Open a model file. Its weights stay on disk until they are looked at or saved."""
    with collector_paused():
        return Document(*codecs.read(Path(path).expanduser(), progress))


def load(data: bytes | bytearray | memoryview) -> Document:
    """Open a model from the bytes of its file."""
    with collector_paused():
        return Document(*codecs.read(bytes(data), ignore_progress))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Work that makes many objects that all stay alive would otherwise spend most of its time in the collector."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
