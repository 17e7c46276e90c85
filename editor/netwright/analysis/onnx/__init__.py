"""Shapes and problems of ONNX models."""

from netwright.analysis.onnx.examination import infer, infer_calls
from netwright.analysis.onnx.structure import format_problems

NAMES_IDENTIFY = True
RUNS_IN_LISTED_ORDER = False

__all__ = ["format_problems", "infer", "infer_calls"]
