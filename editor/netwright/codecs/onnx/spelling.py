"""The child's side of `text`: converting with `onnx.serialization`, and finding what that loses by reading it back."""

import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from google.protobuf import json_format, text_format
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet
from onnx import ModelProto, TensorProto, numpy_helper, parser, serialization

from netwright.errors import OpenError, SaveError
from netwright.progress import Progress
from netwright.text import printable, shorten

_REFUSALS = (json_format.Error, text_format.Error, parser.ParseError, DecodeError, ValueError, TypeError, RuntimeError)
_TOKEN = re.compile(r"""#.*|'(?:[^'\\\n]++|\\.)*+'|"((?:[^"\\\n]++|\\.)*+)\"""")
_PIECE = re.compile(r"(?:\\.[^\\]*+|[^\\]++){1,1000}+")
_DATA = ("raw_data", "float_data", "int32_data", "int64_data", "uint64_data", "double_data")
_WORDS = {"doc_string": "doc strings", "metadata_props": "metadata", "denotation": "denotations", "name": "names"}
_OWNERS = {"ValueInfo": "value", "Type": "type", "Dimension": "dimension", "Model": "the model"}


def parse(text: bytes, form: str, progress: Progress) -> bytes:
    try:
        return _parsed(text.decode(json.detect_encoding(text)), form).SerializeToString()
    except _REFUSALS as error:
        raise OpenError(f"is not an ONNX model in {form}, or is damaged: {_cause(error)}") from error


def spell(data: bytes, form: str, progress: Progress) -> tuple[bytes, list[str]]:
    try:
        model = ModelProto.FromString(data)
        text = serialization.registry.get(form.lower()).serialize_proto(model)
    except _REFUSALS as error:
        raise SaveError(f"The model cannot be written as {form}: {_cause(error)}.") from error
    try:
        again = _parsed(text.decode(), form)
    except _REFUSALS:
        return text, ["the means to open it again, since ONNX cannot read this text of its own"]
    return text, sorted(set(_losses(model, again)))


def _parsed(text: str, form: str) -> ModelProto:
    if form == "textproto":
        text = _TOKEN.sub(_in_short_strings, text)
    with warnings.catch_warnings(action="ignore"):  # that onnxtxt is experimental
        return serialization.registry.get(form.lower()).deserialize_proto(text, ModelProto())


def _in_short_strings(token: re.Match[str]) -> str:
    """Protobuf's parser takes hundreds of bytes of memory for each in a string. It joins strings that are adjacent."""
    return " ".join(f'"{piece}"' for piece in _PIECE.findall(token[1])) if token[1] else token[0]


def _cause(error: Exception) -> str:
    said = error.args[0] if error.args and isinstance(error.args[0], bytes) else str(error)
    words = (said.decode(errors="replace") if isinstance(said, bytes) else said).partition("Available Fields")[0]
    return shorten(printable(" ".join(words.split())), 200).rstrip(".")


def _losses(ours: Message, theirs: Message) -> Iterator[str]:
    """A field that is unset and one that is set to its default count as the same."""
    if ours == theirs and ours.SerializeToString() == theirs.SerializeToString():
        return
    if len(UnknownFieldSet(ours)):
        yield "fields that this version of ONNX does not know"
    kind = ours.DESCRIPTOR.name.removesuffix("Proto")
    owner = _OWNERS.get(kind, kind.lower())
    owners = owner if kind == "Model" else f"{owner}s"
    skipped: tuple[str, ...] = ()
    if isinstance(ours, TensorProto) and isinstance(theirs, TensorProto):
        skipped = _DATA  # the same values can be in another field
        if _values(ours) != _values(theirs):
            yield "the exact values of tensors"
    for field in {field for each in (ours, theirs) for field, _ in each.ListFields() if field.name not in skipped}:
        old, new = (_items(each, field) for each in (ours, theirs))
        if field.message_type and len(old) == len(new):
            for pair in zip(old, new, strict=True):
                yield from _losses(*pair)
        elif field.message_type or repr(old) != repr(new):
            numbers = kind == "Attribute" and field.name in ("f", "floats")
            what = "exact values" if numbers else _WORDS.get(field.name, f"“{field.name}”")
            yield f"the {what} of {owners}"


def _items(message: Message, field: Any) -> list[Any]:
    value = getattr(message, field.name)
    if field.is_repeated:
        return list(value)
    return [value] if message.HasField(field.name) or not (field.message_type or field.containing_oneof) else []


def _values(tensor: TensorProto) -> object:
    if tensor.data_type != TensorProto.STRING and tensor.data_location != TensorProto.EXTERNAL:
        try:
            return numpy_helper.to_array(tensor).tobytes()
        except (ValueError, TypeError, KeyError):
            pass
    return [repr(getattr(tensor, name)) for name in _DATA]
