"""What it takes to run one node, in words that fit any format."""

from collections.abc import Callable
from typing import NamedTuple

from netwright.graph import Value

Sizes = Callable[[Value | None], tuple[int | None, ...] | None]
"""The shape of a value in numbers, with None for whatever is unknown."""


class Work(NamedTuple):
    macs: int | None = 0
    """Multiply-accumulates in products of matrices and in convolutions, or None if they cannot be told."""
    packed: tuple[Value, int] | None = None
    """An input whose elements each hold several weights, and how many weights it has."""
    runs_one_subgraph: bool = False
    """Whether exactly one of the node's subgraphs runs, once."""
