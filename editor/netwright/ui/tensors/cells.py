"""The text of one element, as the table shows it and as people type it."""

import re

import numpy as np

from netwright.graph import DTYPES, Array, dtype_of
from netwright.ops.fitting import fit
from netwright.ops.parsing import (
    UnfitError,
    format_elements,
    format_string,
    parse_float,
    parse_int,
    parse_string,
    parse_tensor,
)
from netwright.text import quoted


def format_cells(values: Array) -> list[str]:
    """Each element in the fewest digits that give it back, on one line and without tabs."""
    dtype = dtype_of(values)
    if DTYPES[dtype].family == "string":
        return list(map(format_string, values))
    with np.errstate(all="ignore"):
        return _format_bfloat16(values) if dtype == "bfloat16" else format_elements(values)


def _format_bfloat16(values: Array) -> list[str]:
    exact = values.astype(np.float64)
    shortest = exact
    for digits in (4, 3, 2, 1):
        rounded = np.array([float(f"{number:.{digits}g}") for number in exact.tolist()])
        shortest = np.where(rounded.astype(values.dtype) == values, rounded, shortest)
    return list(map(repr, shortest.tolist()))


def format_rounded(number: float, digits: int = 4) -> str:
    """For figures that are only read: integers in full, and floats to a few digits."""
    return str(number) if isinstance(number, int) else f"{number:.{digits}g}"


def parse_cell(text: str, dtype: str) -> object:
    """The inverse of `format_cells`, as a Python value. Raises `UnfitError` if `dtype` cannot hold it."""
    family = DTYPES[dtype].family
    if family == "string":
        return parse_string(text)
    if family != "complex":
        number = parse_float(text) if family == "float" else parse_int(text)
        fit([number], dtype)
        return number
    tensor = parse_tensor(text, dtype)
    if tensor.size != 1:
        raise UnfitError(f"{quoted(text)} is not one complex number such as 1+2j")
    return tensor.numpy().item()


def split_block(text: str, dtype: str) -> list[list[str]]:
    """Rows of cells, from a spreadsheet's text. Numbers may also come as a list or a matrix that Python printed."""
    if dtype != "string" and "\t" not in text and "[" in text:
        rows = re.findall(r"\[([^][]*)\]", text)
        return [row.replace(",", " ").split() for row in rows] or [[text]]
    return [line.split("\t") for line in re.split("\r\n|\n", re.sub(r"\r?\n\Z", "", text))]
