"""Shapes and types, as `format_shape` and `str(Type)` show them and as people write them."""

import re

from netwright.graph import DTYPES, Dim, MapType, OpaqueType, OptionalType, SequenceType, Shape, TensorType, Type
from netwright.ops.fitting import UnfitError, fit
from netwright.ops.parsing.numeric import int_from
from netwright.ops.parsing.pasted import CLOSERS, plain_numbers, without_brackets
from netwright.text import quoted

_MOST_NESTED = 32  # protobuf reads no deeper

# An x parts two sizes where it touches a digit, a question mark or a lone capital, as in 1x3 and NxC.
_TIMES = re.compile(r"(?:(?<=[\d?])|(?<=\b[A-Z])|(?<=x[A-Z]))x(?=.)|(?<=.)x(?=[\d?]|[A-Z](?:x|\Z))")


def parse_shape(text: str) -> Shape:
    """`1x3x224x224`, `batch×3`, `1 3`, `[batch, 3, ?, ?]`, Python's `(None, 3)`, or `scalar`."""
    text = plain_numbers(text)
    if not text:
        raise UnfitError("got nothing; write [] for a scalar")
    if text == "scalar":
        return ()
    words = split_outside_brackets(text, "×")
    if len(words) > 1:
        return tuple(map(_dim, words))
    inner = without_brackets(text)
    if not inner:
        return ()
    words = split_outside_brackets(inner.removesuffix(","), ",")
    if len(words) == 1 and (inner == text or re.fullmatch(r"[\d\sx?]+", inner)):
        words = _split_compact(words[0])
    return tuple(None if word == "None" and text[0] == "(" else _dim(word) for word in words)


def _split_compact(text: str) -> list[str]:
    if re.search(r"[-+*/(\"']", text.removeprefix("-").replace("x-", "x").replace(" -", " ")):
        return [text]  # one symbol, such as `past + seq`
    if len(text.split()) > 1:
        return [word for word in text.split() if word != "x"]
    words = re.sub(r"x(?=-\d)", "×", _TIMES.sub("×", text)).split("×")
    if len(words) > 1 and not all(re.fullmatch(r"-?\d+|\?|[^x]+", word) for word in words):
        raise UnfitError(f"an x in {quoted(text)} could be a letter or a separator; write the sizes with commas")
    return words


def _dim(word: str) -> Dim:
    if not word:
        raise UnfitError("a size is missing; write ? for an unknown one")
    if word == "?":
        return None
    if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'":
        return word[1:-1]
    if re.fullmatch(r"[-+]?\d[\d.]*", word):
        return int(fit([int_from(word)], "int64")[0])
    if re.fullmatch(r"[\d\s]+", word):
        raise UnfitError(f"a comma is missing in {quoted(word)}")
    return word


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """The stripped parts of `text`. Separators inside brackets or double quotes belong to their part."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(r'"(?:[^"\\]|\\.)*+"|.', text, re.DOTALL):
        depth += (match[0] in CLOSERS) - (match[0] in CLOSERS.values())
        if match[0] == separator and depth == 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]


def parse_type(text: str) -> Type:
    """`float32[batch, 3]`, `int64`, `sequence<…>`, `optional<…>`, `map<string, …>`, `sparse<…>`, `opaque<a, b>`."""
    return _type(text.strip(), _MOST_NESTED)


def _type(text: str, depth_left: int) -> Type:
    if depth_left == 0:
        raise UnfitError("the type is nested too deeply")
    wrapper = re.fullmatch(r"(\w+)\s*<(.*)>", text, re.DOTALL)
    if wrapper is None:
        return _tensor_type(text, sparse=False)
    name, inner = wrapper[1], wrapper[2].strip()
    first, comma, rest = (part.strip() for part in inner.partition(","))

    def element(spelt: str) -> Type | None:
        return None if spelt == "?" else _type(spelt, depth_left - 1)

    match name:
        case "sequence":
            return SequenceType(element(inner))
        case "optional":
            return OptionalType(element(inner))
        case "sparse":
            return _tensor_type(inner, sparse=True)
        case "map" if comma:
            return MapType(_dtype(first), element(rest))
        case "opaque" if comma:
            return OpaqueType(first, rest)
    raise UnfitError(f"{quoted(text)} is not a type such as sequence<float32> or map<string, int64>")


def _tensor_type(text: str, sparse: bool) -> TensorType:
    dtype, bracket, dims = text.partition("[")
    return TensorType(_dtype(dtype.strip()), parse_shape(bracket + dims) if bracket else None, sparse)


def _dtype(name: str) -> str:
    if name not in DTYPES:
        raise UnfitError(f"{quoted(name)} is not an element type such as float32 or int64" if name else "got nothing")
    return name
