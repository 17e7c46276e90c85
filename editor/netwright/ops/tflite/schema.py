"""The layout of a TFLite file, from resources/operators/tflite.

LiteRT's generated module has the same facts, but importing it loads the runtime's native library.
"""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from netwright.paths import RESOURCES

SCALARS = {
    "bool": "B",
    "int8": "b",
    "uint8": "B",
    "uint16": "H",
    "int32": "i",
    "uint32": "I",
    "int64": "q",
    "uint64": "Q",
    "float32": "f",
}
"""With the letter that `struct` and `array` know each by."""


class Field(NamedTuple):
    name: str
    type: str
    """A scalar, `string`, `bytes`, or the name of an enum, a union or a table."""
    is_vector: bool
    code: str
    """The letter of a scalar or an enum, and otherwise empty."""
    default: int = 0


@cache
def resource(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "operators" / "tflite" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def members(name: str) -> tuple[str, ...]:
    """Those of an enum by their numbers, or nothing for any other type. Element types are spelt as numpy does."""
    names = resource("schema")["enums"].get(name, "").split()[1:]
    if name == "TensorType":
        return tuple(map(str.lower, names))
    return tuple(
        each.removeprefix("STABLEHLO_COMPARISON_DIRECTION_").removeprefix("STABLEHLO_COMPARISON_TYPE_")
        for each in names
    )


def member(enum: str, number: int) -> str:
    """A member that is newer than the schema is named by its number."""
    names = members(enum)
    return names[number] if 0 <= number < len(names) else f"{enum} {number}"


def number_of(enum: str, name: str) -> int | None:
    """The inverse of `member`."""
    if name in members(enum):
        return members(enum).index(name)
    digits = name.removeprefix(f"{enum} ")
    return int(digits) if digits != name and digits.removeprefix("-").isdecimal() else None


@cache
def variants(union: str) -> tuple[str, ...]:
    """The tables of a union by their tags, or nothing for any other type. Tag 0 stands for none."""
    names = resource("schema")["unions"].get(union)
    return ("", *names.split()) if names else ()


def variant(union: str, tag: int) -> str:
    return variants(union)[tag] if tag < len(variants(union)) else f"{union} {tag}"


@cache
def fields(table: str) -> tuple[Field, ...]:
    """By slot. A union takes two: its tag, named with `_type`, and then its table."""
    found = []
    for entry in resource("schema")["tables"].get(table, "").split():
        name, _, rest = entry.partition(":")
        spelt, _, default = rest.partition("=")
        item = spelt.strip("[]")
        if variants(item):
            found.append(Field(f"{name}_type", "uint8", False, "B"))
        storage = resource("schema")["enums"].get(item, item).split(maxsplit=1)[0]
        found.append(Field(name, item, item != spelt, SCALARS.get(storage, ""), int(default or 0)))
    return tuple(found)
