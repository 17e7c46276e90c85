"""The operator table of TFLite, from resources/operators/tflite."""

from netwright.ops.tflite.limits import UNSUPPORTED
from netwright.ops.tflite.specs import available, category, find
from netwright.ops.tflite.traits import constant, fused, trait
from netwright.ops.tflite.work import work

__all__ = ["UNSUPPORTED", "available", "category", "constant", "find", "fused", "trait", "work"]
