from itertools import pairwise

import numpy as np
import pytest

from netwright.analysis.heat_map import heat_map, outlier
from netwright.graph import ArrayTensor

SHAPES = [(), (7,), (1000,), (600_001,), (3, 5), (1001, 777), (2, 400_000), (300_000, 2), (64, 3, 3, 3), (9, 1, 9, 1)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_each_tile_has_the_extremes_of_its_elements(shape):
    values = np.random.default_rng(1).normal(size=shape).astype(np.float32)
    tiles = heat_map(ArrayTensor(values)).shrunk(13, 29)
    matrix = np.ma.masked_all(tiles.row_edges[-1] * tiles.columns)
    matrix[: values.size] = values.ravel()
    matrix = matrix.reshape(-1, tiles.columns)
    parts = [[matrix[a:b, c:d] for c, d in pairwise(tiles.column_edges)] for a, b in pairwise(tiles.row_edges)]
    assert tiles.low.tolist() == [[part.filled(np.inf).min() for part in row] for row in parts]
    assert tiles.high.tolist() == [[part.filled(-np.inf).max() for part in row] for row in parts]


@pytest.mark.parametrize("odd", [np.nan, -np.inf, -50.0])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_one_odd_element_shows_and_is_found(shape, odd):
    values = np.random.default_rng(2).normal(size=shape).astype(np.float32)
    index = values.size * 9 // 10
    values.flat[index] = odd
    tensor = ArrayTensor(values)
    tiles = heat_map(tensor).shrunk(2, 3)
    np.testing.assert_equal(tiles.low[tiles.tile_of(index)], odd)
    assert outlier(tensor, tiles, tiles.tile_of(index), 0) == index


def test_a_matrix_keeps_its_shape_and_a_kernel_has_a_row_for_each_filter():
    assert heat_map(ArrayTensor(np.zeros((5, 300)))).low.shape == (5, 300)
    assert heat_map(ArrayTensor(np.zeros((64, 3, 3, 3)))).low.shape == (64, 27)
