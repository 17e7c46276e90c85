"""Writing a tensor as numpy's .npy, a block at a time and without pickling anything."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from netwright.codecs.atomic import replacing
from netwright.codecs.storage import BLOCK
from netwright.errors import DataError
from netwright.graph import DTYPES, Array, Tensor, numpy_dtype
from netwright.progress import Progress, ignore_progress

_MAX_RANK = 64  # numpy's


def plain_dtype(dtype: str) -> np.dtype[Any]:
    """The type of numpy's own that holds every value of `dtype`: float32 for bfloat16, int8 for int4."""
    exact = numpy_dtype(dtype)
    if exact.type.__module__ == "numpy":
        return exact
    if DTYPES[dtype].family == "float":
        return np.dtype(np.float32)
    return np.dtype(np.uint8 if dtype.startswith("u") else np.int8)


def blocks(tensor: Tensor, count: int, progress: Progress = ignore_progress) -> Iterator[Array]:
    """All the elements in order, `count` at a time, each in its `plain_dtype`."""
    check_shape(tensor)
    dtype, size = plain_dtype(tensor.dtype), tensor.size
    for start in range(0, size, count):
        progress(start / size)
        with np.errstate(invalid="ignore"):  # a signalling NaN
            block = tensor.elements(start, min(start + count, size)).astype(dtype, copy=False)
        yield block


def check_shape(tensor: Tensor) -> None:
    """Raise `DataError` for a shape that only a damaged file can state."""
    if min(tensor.shape, default=0) < 0 or max(tensor.size, *tensor.shape, 0) >= 2**63:
        raise DataError(f"The shape {list(tensor.shape)} is not that of an array.")


def write_npy(file: IO[bytes], tensor: Tensor, progress: Progress = ignore_progress) -> None:
    """Stream `tensor` into `file`, which need not be seekable. Strings become fixed-width Unicode."""
    if len(tensor.shape) > _MAX_RANK:
        raise DataError(f"The tensor has {len(tensor.shape):,} dimensions, and .npy holds at most {_MAX_RANK}.")
    dtype = _text_dtype(tensor) if tensor.dtype == "string" else plain_dtype(tensor.dtype)
    header = {"descr": npy_format.dtype_to_descr(dtype), "fortran_order": False, "shape": tensor.shape}
    npy_format.write_array_header_1_0(file, header)
    for block in blocks(tensor, max(1, BLOCK // dtype.itemsize), progress):
        file.write(block.astype(dtype, copy=False).tobytes())


def save_npy(tensor: Tensor, path: Path, progress: Progress = ignore_progress) -> None:
    """Write `tensor` to `path`. After a failure or a cancel, whatever was there is still whole."""
    with replacing(path) as file:
        write_npy(file, tensor, progress)


def _text_dtype(tensor: Tensor) -> np.dtype[Any]:
    strings = tensor.elements(0, tensor.size)
    if any(text.endswith("\0") for text in strings):
        raise DataError("A string ends in a NUL character, which .npy would drop.")
    return np.dtype(f"U{max(1, max(map(len, strings), default=0))}")
