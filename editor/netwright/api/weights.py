"""Weights to and from numpy's files, one tensor at a time. Nothing is pickled or unpickled."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from netwright import ops
from netwright.codecs import npy
from netwright.codecs.atomic import replacing
from netwright.codecs.spool import Spool
from netwright.codecs.storage import BLOCK
from netwright.edits import literals
from netwright.edits.fingerprints import fingerprint
from netwright.errors import DataError, EditError, Error
from netwright.graph import DTYPES, Array, ArrayTensor, Model, Tensor, Value, numpy_dtype
from netwright.graph.dtypes import pack
from netwright.progress import Progress, portion
from netwright.text import printable, quoted


def _by_key(model: Model) -> dict[str, tuple[Value, Tensor]]:
    """A name that several graphs use is numbered from its second use on. Data of an unknown type has no array."""
    found: dict[str, tuple[Value, Tensor]] = {}
    last_numbers: dict[str, int] = {}
    for value in (value for graph in model.graphs() for value in graph.values()):
        tensor = ops.constant_of(model, value)
        if tensor and tensor.dtype in DTYPES:
            key = base = printable(value.name).replace("\\", "%5C")
            while key in found:
                last_numbers[base] = last_numbers.get(base, 1) + 1
                key = f"{base}#{last_numbers[base]}"
            found[key] = value, tensor
    return found


def export(model: Model, path: Path, progress: Progress) -> None:
    write_npz(path, {key: tensor for key, (_, tensor) in _by_key(model).items()}, progress)


def write_npz(path: Path, tensors: Mapping[str, Tensor], progress: Progress) -> None:
    total, done = max(sum(tensor.nbytes for tensor in tensors.values()), 1), 0
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for key, tensor in tensors.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                npy.write_npy(member, tensor, portion(progress, done / total, (done + tensor.nbytes) / total))
            done += tensor.nbytes


def read_npy(path: Path, dtype: str) -> Array:
    with _reading(path, ".npy"), path.open("rb") as file:
        return _read_array(file, dtype)


def read_npz(path: Path, dtypes: Mapping[str, str]) -> dict[str, Array]:
    """`dtypes` has the element types that are expected, by name."""
    arrays = {}
    with _reading(path, ".npz"), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            key = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                arrays[key] = _read_array(file, dtypes.get(key, ""))
    return arrays


def differing(model: Model, path: Path, progress: Progress) -> dict[Value, Tensor]:
    known = _by_key(model)
    found: dict[Value, Tensor] = {}
    spool = Spool()
    with _reading(path, ".npz"), zipfile.ZipFile(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        if stranger := next((key for key in members if key not in known), None):
            raise EditError(f"{quoted(path.name)} has the array {quoted(stranger)}, and the model has no such weight.")
        for number, (key, member) in enumerate(members.items()):
            progress(number / len(members))
            value, old = known[key]
            with archive.open(member) as file, literals.refusing(f"Cannot set {quoted(value.name)}"):
                array = _read_array(file, old.dtype)
                if not _is_same(old, array):
                    found[value] = _kept(literals.converted(array, old.dtype), old.dtype, spool)
                    fingerprint(old)  # now, so that replacing it reads nothing
    return found


def _kept(array: Array, dtype: str, spool: Spool) -> Tensor:
    if dtype == "string" or array.nbytes < 1 << 16:
        return ArrayTensor(array)
    return spool.tensor(dtype, array.shape, pack(np.ascontiguousarray(array)))


def _is_same(old: Tensor, array: Array) -> bool:
    """Bit for bit, in the form in which `export` writes it."""
    if old.shape != array.shape or (old.dtype != "string" and array.dtype != npy.plain_dtype(old.dtype)):
        return False
    flat = array.reshape(-1)
    try:
        if old.dtype == "string":
            return bool(flat.tolist() == old.elements(0, old.size).tolist())
        return all(
            block.tobytes() == flat[at * BLOCK : (at + 1) * BLOCK].tobytes()
            for at, block in enumerate(npy.blocks(old, BLOCK))
        )
    except DataError:  # importing them is the repair
        return False


def _read_array(file: IO[bytes], dtype: str) -> Array:
    array: Array = npy_format.read_array(file, allow_pickle=False)
    if array.dtype.kind == "V" and dtype in DTYPES and dtype != "string":  # how numpy saves bfloat16 and its like
        exact = numpy_dtype(dtype)
        if exact != npy.plain_dtype(dtype) and exact.itemsize == array.itemsize and array.dtype.names is None:
            return array.view(exact)
    return array


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except OSError as error:
        raise DataError(f"Cannot read {quoted(path.name)}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise DataError(f"{quoted(path.name)} declares an array that is too large for memory.") from error
    except Exception as error:  # numpy and zipfile have a dozen ways to say that a file is not theirs
        cause = (
            "holds Python objects, which are never loaded" if "pickle" in str(error) else f"is not a whole {kind} file"
        )
        raise DataError(f"{quoted(path.name)} {cause}.") from error
