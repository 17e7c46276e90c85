"""The first few values of a tensor, as text. Only those are read."""

from netwright.graph import DTYPES, Tensor
from netwright.ops.parsing import format_elements
from netwright.text import shorten

_RAW_BYTES = 16


def first_values(tensor: Tensor, count: int) -> str:
    """`[0, -1, 12, …]`, flat whatever the shape, or the bare value of a scalar. Raises `DataError`."""
    if tensor.dtype not in DTYPES:
        return f"bytes {tensor.tobytes(_RAW_BYTES).hex(' ')}{' …' if tensor.nbytes > _RAW_BYTES else ''}"
    values = tensor.elements(0, min(count, tensor.size))
    if tensor.dtype == "string":
        values = values.copy()
        values[:] = [shorten(text, 60) for text in values]
    words = ", ".join(format_elements(values))
    return words if not tensor.shape else f"[{words}{', …' if tensor.size > count else ''}]"
