"""Looking at the values of one tensor, and changing them."""

from netwright.ui.tensors.view import TensorView

__all__ = ["TensorView"]
