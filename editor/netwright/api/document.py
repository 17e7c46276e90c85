"""An open model: its files, its history, and what is made of its commands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netwright import codecs, edits, ops
from netwright.api.base import PathLike, collector_paused, listed
from netwright.api.clips import Clip
from netwright.api.header import HeaderCommands
from netwright.api.jobs import JobCommands
from netwright.api.nodes import NodeCommands, Nodes
from netwright.api.proving import Proving
from netwright.api.quantization import QuantizationCommands
from netwright.api.values import PortCommands, WeightCommands
from netwright.codecs.origin import Origin
from netwright.edits.history import History
from netwright.errors import EditError, NotFoundError, SaveError
from netwright.graph import Attachment, Dim, Element, Graph, Model, Tensor, Type, Value
from netwright.ops.catalog import editing_rules
from netwright.progress import Progress, ignore_progress, portion
from netwright.text import quoted

if TYPE_CHECKING:
    from netwright.edits.constants import Use

_GROUPS = (NodeCommands, QuantizationCommands, PortCommands, WeightCommands, HeaderCommands, JobCommands)

COMMANDS = frozenset(name for group in _GROUPS for name in vars(group) if not name.startswith("_"))
"""The methods that a recipe may call. None of them touches a file."""


class Document(NodeCommands, QuantizationCommands, PortCommands, WeightCommands, HeaderCommands, JobCommands, Proving):
    """An open model with its history. Each edit is one step of undo; a refused one raises and changes nothing."""

    def __init__(self, model: Model, origin: Origin) -> None:
        super().__init__(model)
        self.origin = origin
        self.opened_as: tuple[str, tuple[Any, ...]] = "open", (str(origin.path or "model.onnx"),)
        """The function of `netwright` that gives the model as it was opened, and its arguments."""

    @property
    def path(self) -> Path | None:
        """Where the model was opened from or last saved to."""
        return self.origin.path

    @property
    def modified(self) -> bool:
        return self.history.modified

    @property
    def attachments(self) -> list[Attachment]:
        """The files that are appended to the model, and its binary metadata."""
        return self.model.source.attachments()

    def unsupported(self, command: str, subject: Element | None = None) -> str:
        """Why the model's format rules out the method of this name, as a sentence, or "" if it does not.

        Some are ruled out only for one kind of `subject`, as renaming is for the nodes of TFLite.
        """
        return ops.unsupported(self.model, command, subject)

    def tensor(self, value: Value | str | int, graph: Graph | None = None) -> Tensor:
        """The data of an initializer, or of a Constant node's output. Nothing is read until it is asked for.

        Where the format has a table of tensors, it is a `TensorEntry`, for any of them, by its name or its index.
        """
        value = self._row(value, graph)
        if entry := self.model.source.entry(value):
            return entry
        tensor = ops.constant_of(self.model, value)
        if tensor is None:
            raise NotFoundError(f"{quoted(value.name)} is not a weight or a constant.")
        return tensor

    def _row(self, value: Value | str | int, graph: Graph | None) -> Value:
        """Also finds the tensors that only belong to another, such as the scales of blocks."""
        if isinstance(value, str) and not self.model.value_index.has(value):
            rows = self.model.source.numbered(self._graph(graph))
            return next((each for each in rows if each.name == value), None) or self.value(value)
        return self.value(value, graph)

    def find(self, reference: edits.references.Reference) -> Any:
        """The node, value or graph that a recipe refers to in this way."""
        return edits.references.find(self.model, reference)

    def prepare_for_edits(self) -> None:
        """Do now what would otherwise slow the first edit: import the commands, and index the names. Any thread may."""
        for module in edits.__all__:
            getattr(edits, module)
        editing_rules(self.model.format)
        with collector_paused():
            _ = self.model.node_index, self.model.value_index

    @contextmanager
    def step(self, label: str = "", *, progress: Progress = ignore_progress) -> Iterator[None]:
        """Make the commands of the block one step of undo. If the block raises, none of them has happened.

        `progress` hears how far the command under way is, and can cancel the step.
        """
        with self.history.transaction(label, progress):
            yield

    def undo(self) -> None:
        if self.history.latest is None:
            raise EditError("There is nothing to undo.")
        with collector_paused():
            self.history.go_to(self.history.position - 1)

    def redo(self) -> None:
        if self.history.undone is None:
            raise EditError("There is nothing to redo.")
        with collector_paused():
            self.history.go_to(self.history.position + 1)

    def copy(self, nodes: Nodes, *, progress: Progress = ignore_progress) -> Clip:
        """For `paste`, here or in another model. Large weights are copied to a temporary file."""
        with collector_paused():
            part = edits.parts.for_pasting(self.model, self._nodes(nodes))
            progress(0.2)
            clone = codecs.codec(part.format).clone(part, independent=True, progress=portion(progress, 0.2, 1))[0]
            progress(1)
            return Clip(clone, self.model)

    def extract(
        self,
        nodes: Nodes | None = None,
        *,
        inputs: Iterable[Value | str] = (),
        outputs: Iterable[Value | str] = (),
        types: Mapping[Value, Type] | None = None,
        progress: Progress = ignore_progress,
    ) -> Document:
        """A new model of `nodes`, or of what computes `outputs` from `inputs` and the model's own inputs.

        It keeps the header and the metadata, and reads no weights until it is saved. `types` has types for the new
        inputs and outputs, where the caller knows them better than inference does.
        """
        starts, ends = ([self.value(each) for each in listed(given)] for given in (inputs, outputs))
        if nodes is not None and (starts or ends):
            raise EditError("Give either the nodes to extract, or inputs and outputs, not both.")
        with collector_paused():
            model = self.model
            part = (
                edits.parts.between(model, starts, ends)
                if nodes is None
                else edits.parts.selection(model, self._nodes(nodes))
            )
            progress(0.1)
            port_types = edits.parts.port_types(model, part, types or {})
            progress(0.3)
            clone, origin = codecs.codec(part.format).clone(
                part, independent=False, progress=portion(progress, 0.3, 0.8)
            )
            with History(clone).transaction(progress=portion(progress, 0.8, 1)) as step:
                edits.parts.finish(step, port_types)
        origin.stores += self.origin.stores  # so that a save neither takes a data file's place nor strands its weights
        return Document(clone, origin)

    def load_tensor(self, value: Value | str, path: PathLike, only_for: Use | None = None) -> Value:
        """`set_tensor` with the array in a .npy file."""
        from netwright.api import weights

        return self.set_tensor(value, weights.read_npy(Path(path).expanduser(), self.tensor(value).dtype), only_for)

    def export_weights(self, path: PathLike, *, progress: Progress = ignore_progress) -> None:
        """Write all initializers and constants to a .npz file, by name. Types that numpy lacks are widened."""
        from netwright.api import weights

        weights.export(self.model, Path(path).expanduser(), progress)

    def read_weights(self, path: PathLike, *, progress: Progress = ignore_progress) -> dict[Value, Tensor]:
        """The arrays of a .npz file that differ from the model's, for `set_tensors`. They wait in temporary files."""
        from netwright.api import weights

        return weights.differing(self.model, Path(path).expanduser(), progress)

    def import_weights(self, path: PathLike, *, progress: Progress = ignore_progress) -> list[Value]:
        """Replace the weights that a .npz file has other data for, and return them."""
        tensors = self.read_weights(path, progress=progress)
        self.set_tensors(tensors)
        return list(tensors)

    def save_recipe(self, path: PathLike, *, progress: Progress = ignore_progress) -> None:
        """Write the commands in effect as JSON, with any large tensors in a file beside it."""
        from netwright.api import recipes

        recipes.save(self.history, Path(path).expanduser(), progress)

    def apply_recipe(self, path: PathLike, *, progress: Progress = ignore_progress) -> None:
        """Run a recipe's commands as one step. At the first that does not fit, nothing has changed.

        Cancelling from `progress` takes all of them back, even in the middle of one.
        """
        from netwright.api import recipes

        recipes.apply(self, Path(path).expanduser(), progress)

    def to_script(self, tensors: PathLike | None = None) -> str:
        """The commands in effect as a Python script. Large tensors are written to `tensors`, a .npz file, if given."""
        from netwright.api import scripts

        return scripts.write(self, None if tensors is None else Path(tensors).expanduser().absolute())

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
        if path is None and self.origin.is_in_cache:
            raise SaveError("The model is in a download cache that other programs read; give a path to save it to.")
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

    def export(
        self,
        path: PathLike,
        *,
        external_data: bool | None = None,
        strict: bool = False,
        progress: Progress = ignore_progress,
    ) -> list[str]:
        """Write a copy, as text if the suffix is .json, .textproto or .onnxtxt. The document keeps its own file.

        Returns, and logs, a sentence on what the copy lacks, if anything. With `strict` that raises `LossError`.
        """
        with self.history.frozen("The model cannot be changed while it is being exported."), collector_paused():
            return codecs.save(
                self.model,
                self.origin,
                Path(path).expanduser(),
                external_data=external_data,
                progress=progress,
                as_copy=True,
                strict=strict,
            )

    def dump(self) -> bytes:
        """The model as the bytes of one file, with any external weights inlined."""
        with collector_paused():
            return codecs.codec(self.model.format).dump(self.model)


def open(path: PathLike, *, dims: Mapping[str, Dim] | None = None, progress: Progress = ignore_progress) -> Document:
    """Open a model file. Its weights stay on disk until they are looked at or saved. `dims` is bound, as an edit."""
    return _read(Path(path).expanduser(), dims, progress)


def load(data: bytes | bytearray | memoryview, *, dims: Mapping[str, Dim] | None = None) -> Document:
    """Open a model from the bytes of its file."""
    return _read(bytes(data), dims, ignore_progress)


def new(name: str = "model", opset: int | None = None) -> Document:
    """An empty ONNX model, by default at an opset that onnxruntime runs."""
    edits.names.check_text(name)
    opset = editing_rules("onnx").version_to_import("") if opset is None else opset
    document = load(codecs.codec("onnx").empty(name or "model", opset))
    document.opened_as = "new", (name, opset)
    return document


def _read(source: Path | bytes, dims: Mapping[str, Dim] | None, progress: Progress) -> Document:
    with collector_paused():
        document = Document(*codecs.read(source, progress))
    if dims:
        document.bind(dims)
    return document
