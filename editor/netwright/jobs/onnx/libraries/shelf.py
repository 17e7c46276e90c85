"""Large tensors as files in a folder, which are read for each use, so that memory does not grow with the model."""

from itertools import count
from pathlib import Path

import onnx_ir as ir

from netwright.codecs.onnx.types import dtype_name
from netwright.graph import Array
from netwright.graph.dtypes import pack, unpack
from netwright.jobs.onnx.stand_in import MOST_SHOWN


class Shelved(ir.ExternalTensor):
    """Reading one that was withheld raises `FileNotFoundError`, which the optimizer takes for an unknown tensor."""

    def numpy(self) -> Array:
        return unpack(Path(self.path).read_bytes(), dtype_name(self.dtype), self.size).reshape(self.shape.numpy())


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = count()

    def refer(self, tensor: ir.TensorProtocol, file: str) -> Shelved:
        shape, doc = ir.Shape(tensor.shape.numpy()), tensor.doc_string
        return Shelved(file, None, None, tensor.dtype, shape=shape, name="", doc_string=doc, base_dir=self._folder)

    def put(self, value: ir.Value) -> None:
        """Move a new constant there, if it is large."""
        tensor = value.const_value
        if tensor is None or isinstance(tensor, Shelved) or tensor.size <= MOST_SHOWN or tensor.dtype.is_string():
            return
        file = f"new{next(self._numbers)}"
        (self._folder / file).write_bytes(pack(tensor.numpy()))
        value.const_value = self.refer(tensor, file)


def is_withheld(value: ir.Value) -> bool:
    return isinstance(value.const_value, Shelved) and not Path(value.const_value.path).exists()
