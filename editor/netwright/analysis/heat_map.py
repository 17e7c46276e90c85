"""A whole tensor as a small matrix of tiles. Each tile keeps its extremes, so that no outlier is averaged away."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from netwright.analysis.statistics import BLOCK, as_numbers, number_blocks
from netwright.graph import Array, Tensor
from netwright.progress import Progress, ignore_progress

_MOST_TILES = 384  # along each side
_SHORT = 32  # a list up to this long is one row


@dataclass(frozen=True, slots=True)
class HeatMap:
    low: Array
    high: Array
    """Each tile's extremes: both NaN if it holds a NaN, and `low > high` if it lies past the tensor's end."""
    row_edges: Array
    column_edges: Array
    """Where each tile starts in the matrix, and where the last one ends."""

    @property
    def columns(self) -> int:
        return int(self.column_edges[-1])

    def shrunk(self, rows: int, columns: int) -> HeatMap:
        """The same map in at most this many tiles."""
        down, across = _edges(self.low.shape[0], rows), _edges(self.low.shape[1], columns)
        low, high = (
            pick.reduceat(pick.reduceat(tiles, across[:-1], axis=1), down[:-1], axis=0)
            for pick, tiles in ((np.minimum, self.low), (np.maximum, self.high))
        )
        return HeatMap(low, high, self.row_edges[down], self.column_edges[across])

    def tile_of(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self.columns)
        return _tile_at(self.row_edges, row), _tile_at(self.column_edges, column)

    def corners(self, tile: tuple[int, int]) -> tuple[int, int]:
        """The flat indices of a tile's first and last places."""
        (top, bottom), (left, right) = self.row_edges[tile[0] :][:2], self.column_edges[tile[1] :][:2]
        return int(top * self.columns + left), int((bottom - 1) * self.columns + right - 1)


def heat_map(tensor: Tensor, progress: Progress = ignore_progress) -> HeatMap:
    """Of a tensor that has elements."""
    rows, columns = _matrix_shape(tensor.shape)
    down, across = _edges(rows, _MOST_TILES), _edges(columns, _MOST_TILES)
    low = np.full((len(down) - 1, len(across) - 1), np.inf)
    high = -low
    with np.errstate(invalid="ignore"):  # a signalling NaN
        for row, column, patch in _patches(number_blocks(tensor, progress), columns):
            top, row_cuts = _cuts(down, row, patch.shape[0])
            left, column_cuts = _cuts(across, column, patch.shape[1])
            for pick, tiles in ((np.minimum, low), (np.maximum, high)):
                bands = np.array([pick.reduce(patch[start:stop]) for start, stop in pairwise(row_cuts)])
                found = pick.reduceat(bands, column_cuts[:-1], axis=1)
                target = tiles[top : top + found.shape[0], left : left + found.shape[1]]
                pick(target, found, out=target)
    return HeatMap(low, high, down, across)


def outlier(
    tensor: Tensor, tiles: HeatMap, tile: tuple[int, int], centre: float, progress: Progress = ignore_progress
) -> int:
    """The flat index of the element that gives `tile` its colour: a NaN, or else the furthest from `centre`."""
    first, last = tiles.corners(tile)
    columns, stop = tiles.columns, min(last + 1, tensor.size)
    left, right = first % columns, last % columns
    best, furthest = first, -1.0
    start = first
    while start < stop:
        progress((start - first) / (stop - first))
        indices = np.arange(start, min(start + BLOCK, stop))
        inside = (indices % columns >= left) & (indices % columns <= right)
        with np.errstate(all="ignore"):
            numbers = as_numbers(tensor.elements(start, start + len(indices))[inside])
            distances = np.abs(numbers.astype(np.float64) / 2 - centre / 2)  # halves cannot overflow
        at = int(distances.argmax())  # of the first NaN, if there is one
        if math.isnan(distances[at]):
            return int(indices[inside][at])
        if distances[at] > furthest:
            best, furthest = int(indices[inside][at]), distances[at]
        row, column = divmod(start + len(indices), columns)
        start = (row + 1) * columns + left if column > right else row * columns + max(column, left)
    return best


def _matrix_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """The axes parted into rows and columns where that comes closest to a square. A list is wrapped."""
    size, lengths = math.prod(shape), [length for length in shape if length > 1]
    if len(lengths) < 2:
        columns = size if size <= _SHORT else 1 << (size.bit_length() + 1) // 2
    else:
        choices = (math.prod(lengths[split:]) for split in range(1, len(lengths)))
        columns = min(choices, key=lambda width: max(width, size // width))
    return -(-size // columns), columns


def _edges(length: int, most: int) -> Array:
    count = max(1, min(length, most))
    return np.array([length * index // count for index in range(count + 1)], np.int64)


def _tile_at(edges: Array, position: int) -> int:
    return int(edges.searchsorted(position, "right")) - 1


def _cuts(edges: Array, start: int, length: int) -> tuple[int, list[int]]:
    """The first tile that a stretch touches, and the offsets in the stretch at which tiles start and end."""
    first, last = _tile_at(edges, start), _tile_at(edges, start + length - 1)
    return first, [0, *(edges[first + 1 : last + 1] - start).tolist(), length]


def _patches(blocks: Iterator[Array], columns: int) -> Iterator[tuple[int, int, Array]]:
    """Consecutive elements as rectangles of the matrix, each with its first row and column."""
    position = 0
    for block in blocks:
        while block.size:
            row, column = divmod(position, columns)
            width = min(columns - column, block.size)
            count = block.size - block.size % columns if width == columns else width
            yield row, column, block[:count].reshape(-1, width)
            position += count
            block = block[count:]
