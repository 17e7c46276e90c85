"""The jobs for ONNX models."""

from netwright.jobs.onnx.batch import make_batch_dynamic
from netwright.jobs.onnx.float16 import convert_to_float16
from netwright.jobs.onnx.freezing import freeze_dimensions
from netwright.jobs.onnx.inlining import inline_functions
from netwright.jobs.onnx.ir_version import convert_ir_version
from netwright.jobs.onnx.loading import runtime_refusal
from netwright.jobs.onnx.merging import independent_copy, merge
from netwright.jobs.onnx.opsets import convert_opset
from netwright.jobs.onnx.shapes import store_shapes
from netwright.jobs.onnx.simplifying import simplify

__all__ = [
    "convert_ir_version",
    "convert_opset",
    "convert_to_float16",
    "freeze_dimensions",
    "independent_copy",
    "inline_functions",
    "make_batch_dynamic",
    "merge",
    "runtime_refusal",
    "simplify",
    "store_shapes",
]
