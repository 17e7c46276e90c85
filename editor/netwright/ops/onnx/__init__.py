"""The operator table of ONNX: the installed onnx and onnxruntime, and what resources/operators/onnx adds to them."""

from netwright.ops.onnx.constants import constant
from netwright.ops.onnx.lookup import available, category, find

__all__ = ["available", "category", "constant", "find"]
