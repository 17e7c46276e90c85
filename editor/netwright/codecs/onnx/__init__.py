"""The ONNX codec."""

from netwright.codecs.onnx.cloning import as_opened, clone, empty
from netwright.codecs.onnx.reader import read
from netwright.codecs.onnx.saving import dump, plan_save

TITLE = "ONNX"
SUFFIX = ".onnx"

__all__ = ["SUFFIX", "TITLE", "as_opened", "clone", "dump", "empty", "plan_save", "read"]
