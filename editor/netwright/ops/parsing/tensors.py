"""Tensors as nested lists."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from netwright.graph import DTYPES, Array, ArrayTensor, Tensor, dtype_of
from netwright.ops.fitting import UnfitError, fit
from netwright.ops.parsing.numeric import (
    float_from,
    format_float,
    int_from,
    parse_ints,
    refuse_decimal_commas,
    refuse_doubtful_commas,
)
from netwright.ops.parsing.pasted import CLOSERS, plain_numbers, without_call
from netwright.ops.parsing.strings import QUOTED, format_list_item, parse_list_item
from netwright.text import quoted

_TOKEN = re.compile(rf"b?(?:{QUOTED})|[][(){{}}]|[^][(){{}},\s]+")
_EMPTY = re.compile(r"\s*(?:\w+\.)?array\(\[\], shape=(\([\d, ]*\)).*\)\s*")
_MOST_AXES = 64  # numpy's limit


def format_elements(values: Array) -> list[str]:
    """Each element of a flat array, in the fewest digits that give it back."""
    dtype = dtype_of(values)
    precision: type[np.floating[Any]] = np.float64 if dtype in ("float64", "complex128") else np.float32
    match DTYPES[dtype].family:
        case "string":
            return [format_list_item(item) for item in values]
        case "bool":
            return ["true" if item else "false" for item in values]
        case "int":
            return [str(item) for item in values.tolist()]
        case "float":
            return [format_float(item, np.float16 if dtype == "float16" else precision) for item in values.tolist()]
        case "complex":
            parts = ((format_float(item.real, precision), format_float(item.imag, precision)) for item in values)
            return [f"{real}{'' if imaginary[0] == '-' else '+'}{imaginary}j" for real, imaginary in parts]


def format_tensor(tensor: Tensor) -> str:
    """All of its values, which are read. Raises `DataError` if they cannot be."""
    words = format_elements(tensor.numpy().ravel())
    if not words:
        return "[]" if tensor.shape == (0,) else f"array([], shape={tensor.shape})"  # brackets alone lose the shape
    for length in reversed(tensor.shape):
        words = [f"[{', '.join(words[start : start + length])}]" for start in range(0, len(words), length)]
    return words[0]


def parse_tensor(text: str, dtype: str) -> Tensor:
    """A lone value is a scalar, and several without brackets are a list."""
    if dtype not in DTYPES:
        raise UnfitError(f"{quoted(dtype)} is not a known element type")
    family = DTYPES[dtype].family
    if empty := _EMPTY.fullmatch(text):
        words, shape = list[str](), parse_ints(empty[1])
    elif family == "string":
        words, shape = _flatten(_TOKEN.findall(without_call(text)))
    else:
        text = plain_numbers(text)
        refuse_doubtful_commas(text)
        if family == "float":
            refuse_decimal_commas(text)
        words, shape = _flatten(_TOKEN.findall(text))
    items = list(map(_READERS[family], words))
    flat = np.array(items, object) if family == "string" else fit(items, dtype)
    try:
        return ArrayTensor(flat.reshape(shape))
    except ValueError:
        raise UnfitError(f"the values do not make an array of shape {list(shape)}") from None


def _complex_from(word: str) -> complex:
    try:
        return complex(word)
    except ValueError:
        raise UnfitError(f"{quoted(word)} is not a complex number such as 1+2j") from None


_READERS: dict[str, Any] = {
    "float": float_from,
    "int": int_from,
    "bool": int_from,
    "complex": _complex_from,
    "string": parse_list_item,
}


def _flatten(tokens: Sequence[str]) -> tuple[list[str], tuple[int, ...]]:
    """The words of a nested list in row-major order, and its shape."""
    level: list[Any] = _nest(tokens)
    if not level:
        raise UnfitError("got nothing; write [] for an empty tensor")
    shape = [] if len(level) == 1 else [len(level)]
    while any(isinstance(item, list) for item in level):
        if not all(isinstance(item, list) and len(item) == len(level[0]) for item in level):
            raise UnfitError("its rows differ in length")
        shape.append(len(level[0]))
        level = [item for row in level for item in row]
    return level, tuple(shape)


def _nest(tokens: Sequence[str]) -> list[Any]:
    open_lists: list[tuple[str, list[Any]]] = [("", [])]
    for token in tokens:
        if token in CLOSERS:
            if len(open_lists) > _MOST_AXES:
                raise UnfitError(f"it has more than {_MOST_AXES} axes")
            open_lists.append((CLOSERS[token], []))
        elif token in CLOSERS.values():
            closer, items = open_lists.pop()
            if token != closer:
                raise UnfitError(f"“{token}” closes no bracket")
            open_lists[-1][1].append(items)
        else:
            open_lists[-1][1].append(token)
    if len(open_lists) > 1:
        raise UnfitError(f"a “{open_lists[-1][0]}” is missing")
    return open_lists[0][1]
