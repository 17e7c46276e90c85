"""Shapes and problems of ONNX models."""

from netwright.analysis.onnx.examination import infer

__all__ = ["infer"]
