"""Values as people type or paste them, and as forms show them.

Each `parse_*` reads back exactly what its `format_*` wrote. It refuses with an `UnfitError`, whose message is a clause
that names the cause.
"""

from netwright.ops.fitting import UnfitError
from netwright.ops.parsing.numeric import format_float, parse_float, parse_floats, parse_int, parse_ints
from netwright.ops.parsing.strings import format_string, parse_string, parse_strings
from netwright.ops.parsing.tensors import format_elements, format_tensor, parse_tensor
from netwright.ops.parsing.types import parse_shape, parse_type
from netwright.ops.parsing.values import format_item, format_value, parse_value

__all__ = [
    "UnfitError",
    "format_elements",
    "format_float",
    "format_item",
    "format_string",
    "format_tensor",
    "format_value",
    "parse_float",
    "parse_floats",
    "parse_int",
    "parse_ints",
    "parse_shape",
    "parse_string",
    "parse_strings",
    "parse_tensor",
    "parse_type",
    "parse_value",
]
