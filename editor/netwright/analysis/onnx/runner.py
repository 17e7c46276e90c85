"""A snapshot of an ONNX model for onnxruntime, in which unchanged weights stay in the files that hold them.

Every location in it is relative to the root of the file system, and every one is written here: none that the model
itself states gets through.
"""

from pathlib import Path
from typing import BinaryIO

from netwright.analysis.weights import weights
from netwright.codecs.onnx import wire
from netwright.codecs.onnx.saving import MAX_FILE_SIZE
from netwright.codecs.onnx.tensor_writer import Place, known_span
from netwright.codecs.onnx.writer import Writer, source_of
from netwright.codecs.storage import RELOCATION, FileStore, write_chunks
from netwright.errors import DataError
from netwright.graph import DTYPES, Model, Node, SparseTensor, Tensor
from netwright.ops.onnx.domains import canonical
from netwright.progress import Progress, portion

ENGINE = f"{__name__}_engine"
TAKES_LIBRARY = True

RANDOM = frozenset(
    ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")
)

_SMALLEST_EXTERNAL = 16 << 10  # inference cannot read a shape or a list of splits from another file
_ALIGNMENT = 64


def is_random(node: Node) -> bool:
    return node.op_type in RANDOM and not canonical(node.domain)


def is_loop(node: Node) -> bool:
    return node.op_type in ("Loop", "Scan") and not canonical(node.domain)


def can_enter(model: Model, node: Node) -> bool:
    return bool(model.function_of(node)) if canonical(node.domain) else node.op_type == "If" or is_loop(node)


def write_snapshot(model: Model, path: Path, progress: Progress) -> set[FileStore]:
    large = {
        weight.tensor: weight.nbytes
        for weight in weights(model, portion(progress, 0, 0.2))
        if weight.nbytes >= _SMALLEST_EXTERNAL and _is_packed(weight.tensor)
    }
    with path.with_suffix(".data").open("wb") as file:
        places = _Places(model, file)
        for done, tensor in enumerate(large):
            places.add(tensor, portion(progress, 0.2 + 0.3 * done / len(large), 0.2 + 0.3 * (done + 1) / len(large)))
    message = Writer(model, places, portion(progress, 0.5, 1)).encode()
    if wire.size(message) > MAX_FILE_SIZE:
        raise DataError("Even without its weights, the model is larger than the 2 GiB that onnxruntime can read.")
    with path.open("wb") as file:
        write_chunks(file, wire.chunks(message), lambda size: progress(1))
    return places.borrowed


def _is_packed(tensor: Tensor) -> bool:
    return tensor.dtype in DTYPES and tensor.dtype != "string" and not isinstance(tensor, SparseTensor)


class _Places(dict[Tensor, Place | None]):
    """Has a place for every tensor: one that was not added goes into the model file."""

    def __init__(self, model: Model, data_file: BinaryIO) -> None:
        self._source = source_of(model)
        self._file = data_file
        self._path = Path(data_file.name)
        self.borrowed: set[FileStore] = set()

    def __contains__(self, tensor: object) -> bool:
        return True

    def __missing__(self, tensor: Tensor) -> None:
        return None

    def add(self, tensor: Tensor, progress: Progress) -> None:
        progress(0)
        span = known_span(self._source, tensor)
        if span is not None:
            span.check()
            with RELOCATION:
                store, offset = span.store, span.offset
            aligned = offset % max(DTYPES[tensor.dtype].bits // 8, 1) == 0  # the runtime maps it and computes on it
            if isinstance(store, FileStore) and aligned and store.path.anchor == self._path.anchor:
                self.borrowed.add(store)
                self[tensor] = Place(_from_root(store.path), offset, len(span))
                return
        data = tensor.tobytes() if span is None else span
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        self[tensor] = Place(_from_root(self._path), self._file.tell(), len(data))
        write_chunks(self._file, [data], lambda size: progress(0))


def _from_root(path: Path) -> str:
    return path.relative_to(path.anchor).as_posix()
