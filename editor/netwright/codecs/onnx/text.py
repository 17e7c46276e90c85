"""ONNX as JSON, textproto and onnxtxt.

The conversions run in a child process: they cannot be interrupted, and onnxtxt's are native code that trusts its input.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from netwright.codecs.origin import Origin
from netwright.codecs.storage import Span
from netwright.errors import OpenError, SaveError
from netwright.progress import Progress
from netwright.text import byte_size

TEXT_FORMS = {".json": "JSON", ".textproto": "textproto", ".onnxtxt": "onnxtxt"}

MAX_TEXT = 1 << 30
MAX_INLINE = 1 << 27
"""The most of a model that is written as text, which takes up to four times the room."""

_SUFFIXES = TEXT_FORMS | {
    ".onnxjson": "JSON",
    ".onnxtext": "onnxtxt",
    **dict.fromkeys((".txtpb", ".prototxt", ".pbtxt"), "textproto"),
}
_HEAD = 1 << 14
_PATIENCE = 900  # seconds
_FIELDS = "ir_version|producer_name|producer_version|domain|model_version|doc_string|opset_import|metadata_props"
_STARTS = {
    "JSON": r'\{\s*"',
    "onnxtxt": rf"<\s*(?:#.*\s*)*(?:{_FIELDS})\s*:|[\w.]+\s*\([^()]*\)\s*=>",
    "textproto": rf"(?:{_FIELDS}|graph|functions)\s*[:{{<]",
}
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|(#)""")


def opening_words(origin: Origin) -> str:
    """The start of the file after any comments, or "" if it is not text."""
    head = Span(origin.store, 0, min(_HEAD, origin.store.size)).read()
    text = head.decode(json.detect_encoding(head), "replace")
    words = re.sub(r"\A(?:\s++|#.*+)*+", "", text)
    return "" if re.search(r"[\0-\x08\x0e-\x1f]", text[: len(text) - len(words) + 64]) else words


def form_of_content(origin: Origin) -> str:
    """The form of text that the file is in, or "" if it is in none."""
    words = opening_words(origin)
    return next((form for form, pattern in _STARTS.items() if re.match(pattern, words)), "")


def form_for(origin: Origin, destination: Path) -> str:
    """A file keeps its form under its own name. Under any other, the suffix decides."""
    return origin.text_form if origin.is_own_file(destination) else _SUFFIXES.get(destination.suffix.lower(), "")


def read_text(origin: Origin, progress: Progress) -> bytes:
    """The model in the binary form."""
    if origin.store.size > MAX_TEXT:
        raise OpenError(f"is more than {byte_size(MAX_TEXT)} of text, which is too much to read")
    data: bytes = _in_child("parse", _whole(origin), origin.text_form, progress)
    return data


def write_text(data: bytes, form: str, progress: Progress) -> tuple[bytes, list[str]]:
    """The text, and what it lacks."""
    written: tuple[bytes, list[str]] = _in_child("spell", data, form, progress)
    return written


def has_comments(origin: Origin) -> bool:
    if origin.text_form in ("", "JSON") or origin.changed_on_disk or not (origin.path and origin.path.exists()):
        return False
    data = _whole(origin)
    return any(match[1] for match in _STRING_OR_COMMENT.finditer(data.decode(json.detect_encoding(data), "replace")))


def _whole(origin: Origin) -> bytes:
    return Span(origin.store, 0, origin.store.size).read()


def _in_child(function: str, data: bytes, form: str, progress: Progress) -> Any:
    from netwright import child

    try:
        return child.call(f"{__package__}.spelling:{function}", data, form, progress=progress, patience=_PATIENCE)
    except child.ChildError as error:
        cause = str(error)[0].lower() + str(error)[1:].rstrip(".")
        if function == "parse":
            raise OpenError(f"cannot be read as {form}: {cause}") from error
        raise SaveError(f"The model cannot be written as {form}: {cause}.") from error
