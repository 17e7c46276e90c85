"""The ONNX codec."""

from netwright.codecs.onnx.cloning import as_opened, clone, empty
from netwright.codecs.onnx.reader import read
from netwright.codecs.onnx.saving import dump, plan_save
from netwright.codecs.onnx.text import TEXT_FORMS

TITLE = "ONNX"
SUFFIX = ".onnx"
HAS_EXTERNAL_DATA = True

__all__ = [
    "HAS_EXTERNAL_DATA",
    "SUFFIX",
    "TEXT_FORMS",
    "TITLE",
    "as_opened",
    "clone",
    "dump",
    "empty",
    "plan_save",
    "read",
]
