"""Shapes and problems of TFLite models."""

from netwright.analysis.tflite.examination import infer, infer_calls
from netwright.analysis.tflite.structure import NAMES_IDENTIFY, RUNS_IN_LISTED_ORDER, format_problems

__all__ = ["NAMES_IDENTIFY", "RUNS_IN_LISTED_ORDER", "format_problems", "infer", "infer_calls"]
