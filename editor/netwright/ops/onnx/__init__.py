"""The operator table of ONNX: the installed onnx and onnxruntime, and what resources/operators/onnx adds to them."""

from netwright.ops.onnx.constants import constant
from netwright.ops.onnx.lookup import available, category, find
from netwright.ops.onnx.traits import UNSUPPORTED, fused, trait
from netwright.ops.onnx.work import work

__all__ = ["UNSUPPORTED", "available", "category", "constant", "find", "fused", "trait", "work"]
