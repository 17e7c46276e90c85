"""Compares tensors, attributes and quantization, and says in words how they differ."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from netwright.analysis.diff.labels import Labels
from netwright.analysis.running.deviation import measure
from netwright.codecs.storage import BLOCK
from netwright.graph import DTYPES, Array, Attribute, Kind, PackedTensor, SparseTensor, Tensor
from netwright.graph.quantization import Quantization
from netwright.progress import Progress
from netwright.text import counted, printable, shorten

_ELEMENTS = BLOCK // 8
_ITEMS_SHOWN = 12


def tensor_difference(old: Tensor, new: Tensor, labels: Labels, progress: Progress) -> str:
    """Empty if they are the same, bit for bit. Reads a block at a time, and raises `DataError` if it cannot."""
    if labels.same_small_tensors(old, new):
        return ""
    if old.type != new.type:
        return transition(old.type, new.type)
    if _same_data(old, new, progress):
        return ""
    if old.dtype not in DTYPES:
        return "its bytes differ"
    if old.size <= _ITEMS_SHOWN and (before := old.numpy().tolist()) != (after := new.numpy().tolist()):
        return transition(_short(before), _short(after))
    count = 0

    def counting() -> Iterator[tuple[Array, Array]]:
        nonlocal count
        for one, two in _blocks(old, new, progress):
            count += int(_differing(one, two).sum())
            yield one, two

    if old.dtype == "string":
        return f"{sum(int(_differing(*pair).sum()) for pair in counting()):,} of {counted(old.size, 'string')} changed"
    apart = measure(counting(), 0)
    return f"{count:,} of {counted(old.size, 'value')} changed, by at most {apart.absolute:.3g}" if count else ""


def _same_data(old: Tensor, new: Tensor, progress: Progress) -> bool:
    if isinstance(old, SparseTensor) and isinstance(new, SparseTensor):
        parts = (old.values, new.values), (old.indices, new.indices)
        return all(one.type == two.type and _same_data(one, two, progress) for one, two in parts)
    if old.dtype == "string" or not (isinstance(old, PackedTensor) and isinstance(new, PackedTensor)):
        return not any(_differing(*pair).any() for pair in _blocks(old, new, progress))
    size = old.nbytes
    if size != new.nbytes:
        return False
    for start in range(0, size, BLOCK):
        progress(0)
        if old.read(start, length := min(BLOCK, size - start)) != new.read(start, length):
            return False
    return True


def _blocks(old: Tensor, new: Tensor, progress: Progress) -> Iterator[tuple[Array, Array]]:
    for start in range(0, old.size, _ELEMENTS):
        progress(0)
        stop = min(start + _ELEMENTS, old.size)
        yield old.elements(start, stop), new.elements(start, stop)


def _differing(one: Array, two: Array) -> Array:
    bits = object if one.dtype == object else f"V{one.itemsize}"
    return np.asarray(one.view(bits) != two.view(bits))


def attribute_difference(
    old: Attribute | None, new: Attribute | None, choices: Mapping[Any, str], labels: Labels, progress: Progress
) -> str:
    """`choices` has the words that numbers stand for, such as the names of element types."""
    if old is None or new is None or (old.kind, old.reference) != (new.kind, new.reference):
        return transition(old and _attribute_text(old, choices), new and _attribute_text(new, choices))
    comparable = len(old.items) == len(new.items)
    if comparable and old.kind.item in (Kind.TENSOR, Kind.SPARSE_TENSOR):
        differences = (tensor_difference(*pair, labels, progress) for pair in zip(old.items, new.items, strict=True))
        return next(filter(None, differences), "")
    if labels.attribute(old) == labels.attribute(new):
        return ""
    if comparable and len(old.items) > _ITEMS_SHOWN:
        at = [at for at, (one, two) in enumerate(zip(old.items, new.items, strict=True)) if repr(one) != repr(two)]
        first = transition(_short(old.items[at[0]]), _short(new.items[at[0]]))
        return f"{len(at):,} of {counted(len(old.items), 'item')} changed, first [{at[0]}]: {first}"
    return transition(_attribute_text(old, choices), _attribute_text(new, choices))


def quantization_difference(
    old: Quantization | None, new: Quantization | None, labels: Labels, progress: Progress
) -> str:
    if old and new and old.blocks and new.blocks and old.blocks.shape == new.blocks.shape:
        parts = zip(old.blocks[1:], new.blocks[1:], strict=True)
        same = all(not tensor_difference(a, b, labels, progress) if a and b else a is b for a, b in parts)
    else:
        same = repr(old) == repr(new)  # NaN is not equal to itself
    if same:
        return ""
    before, after = str(old or "none"), str(new or "none")
    return f"quantization: {transition(before, after) if before != after else 'other scales or zero points'}"


def _attribute_text(attribute: Attribute, choices: Mapping[Any, str]) -> str:
    if attribute.reference:
        return f"@{attribute.reference}"
    if attribute.kind.item is Kind.GRAPH:
        return counted(len(attribute.items), "graph")
    if attribute.kind is Kind.INT and attribute.value in choices:
        return choices[attribute.value]
    return _short(list(attribute.items) if attribute.kind.is_list else attribute.value)


def _short(item: object) -> str:
    if isinstance(item, list):
        more = [f"… ({len(item):,} in all)"] if len(item) > _ITEMS_SHOWN else []
        return f"[{', '.join(chain(map(_short, item[:_ITEMS_SHOWN]), more))}]"
    if isinstance(item, float):
        with np.errstate(over="ignore"):
            return str(np.float32(item)) if float(np.float32(item)) == item else repr(item)
    return str(item.type) if isinstance(item, Tensor) else f'"{item}"' if isinstance(item, str) else str(item)


def transition(old: object, new: object) -> str:
    """`1 → 2`, or for something that was added or removed, just what it is."""
    return " → ".join(printable(shorten(str(each), 160)) for each in (old, new) if each is not None)
