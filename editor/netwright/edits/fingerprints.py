"""What a recipe remembers of the weights that it replaces, so that it stops at a model with other ones."""

import zlib
from weakref import WeakKeyDictionary

from netwright.edits.history import Step
from netwright.errors import DataError
from netwright.graph import Tensor, Value
from netwright.graph.tensor import packed_blocks

_known: WeakKeyDictionary[Tensor, str] = WeakKeyDictionary()
"""Tensors never change, so a worker can take a fingerprint ahead of the edit that needs it."""


def fingerprint(tensor: Tensor) -> str:
    """Its type and a checksum. Data that cannot be read has one too, since replacing it repairs the model."""
    if tensor in _known:
        return _known[tensor]
    checksum = 0
    try:
        for block in packed_blocks(tensor):
            checksum = zlib.crc32(block, checksum)
    except DataError:
        return f"{tensor.type} unreadable"
    return _known.setdefault(tensor, f"{tensor.type} crc32:{checksum:08x}")


def note_replaced(step: Step, value: Value, old: Tensor) -> None:
    step.saw.setdefault(value.name, fingerprint(old))
