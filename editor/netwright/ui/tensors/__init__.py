"""Looking at the values of one tensor, and changing them."""

from netwright.ui.tensors.sharing import ask_which_uses
from netwright.ui.tensors.view import TensorView

__all__ = ["TensorView", "ask_which_uses"]
