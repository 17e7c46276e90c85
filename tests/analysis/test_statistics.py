import statistics as exact
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from netwright.analysis.statistics import BINS, BLOCK, histogram, statistics
from netwright.errors import CancelledError
from netwright.graph import DTYPES, ArrayTensor, numpy_dtype
from tests.tensors import Counting

REAL = [name for name, dtype in DTYPES.items() if dtype.family in ("float", "int") and dtype.bits <= 16]


def examine(values):
    tensor = ArrayTensor(values)
    known = statistics(tensor)
    return known, histogram(tensor, known)


def test_several_blocks_agree_with_numpy():
    values = np.random.default_rng(0).normal(3, 2, 2 * BLOCK + 17).astype(np.float32)
    values[[5, BLOCK, -1]] = np.nan, np.inf, -np.inf
    values[100:110] = -0.0
    known, bins = examine(values)
    finite = values[np.isfinite(values)].astype(np.float64)
    assert (known.count, known.zeros, known.nans, known.infinities) == (values.size, 10, 1, 2)
    assert (known.minimum, known.maximum) == (finite.min(), finite.max())
    assert (known.mean, known.deviation) == pytest.approx((finite.mean(), finite.std()), rel=1e-13)
    assert [each.elements for each in bins] == np.histogram(finite, BINS)[0].tolist()


@pytest.mark.parametrize("dtype", REAL)
def test_every_bit_pattern_of_a_narrow_type(dtype):
    kind = numpy_dtype(dtype)
    values = np.arange(2 ** DTYPES[dtype].bits).astype(f"u{kind.itemsize}").view(kind)
    with np.errstate(invalid="ignore"):
        wide = values.astype(np.float64)
    finite = wide[np.isfinite(wide)]
    known, bins = examine(values)
    assert (known.minimum, known.maximum, known.nans) == (finite.min(), finite.max(), np.isnan(wide).sum())
    assert known.deviation == pytest.approx(finite.std(), rel=1e-12)
    assert sum(each.elements for each in bins) == finite.size


@given(st.sampled_from(["f4", "f8", "i4", "i8", "u8"]).flatmap(lambda dtype: arrays(dtype, st.integers(1, 12))))
def test_any_numbers_agree_with_exact_arithmetic(values):
    known, bins = examine(values)
    finite = values[np.isfinite(values)].tolist()
    assert sum(each.elements for each in bins) == len(finite)
    if finite:
        assert (known.minimum, known.maximum) == (min(finite), max(finite))
        assert known.mean == pytest.approx(exact.mean(finite), abs=max(map(abs, finite)) * 1e-15 + 1e-323)
        assert known.deviation == pytest.approx(exact.pstdev(finite), rel=1e-12, abs=1e-323)


@pytest.mark.parametrize(
    "values",
    [
        [1.7e308, 1.7e308, -1.7e308],
        [1e-320, 3e-320],
        [1e15 + 0.125, 1e15 + 0.25, 1e15 + 0.5],
        [-1e15 - 0.125, -1e15 - 0.25],
        [1e30, -1e30, 3.0],
        [2**62 + 1, 2**62 + 2, 2**62 + 6],
        [-(2**63), 2**63 - 1, 4],
        [0.1] * 1001,
    ],
    ids=lambda values: str(values[0]),
)
def test_numbers_that_defeat_the_plain_formulas(values):
    known, bins = examine(np.array(values))
    assert (known.minimum, known.maximum) == (min(values), max(values)) == (bins[0].low, bins[-1].high)
    assert (known.mean, known.deviation) == pytest.approx((exact.mean(values), exact.pstdev(values)), rel=1e-14, abs=0)


@pytest.mark.parametrize("values", [[np.nan, np.nan], [np.inf], []])
def test_nothing_finite_has_no_range(values):
    known, bins = examine(np.float32(values))
    assert (known.minimum, known.mean, known.deviation, bins) == (None, None, None, [])
    assert known.nans + known.infinities == len(values)


def test_integers_get_whole_bins():
    assert examine(np.int8([-1, 1, 1]))[1] == [(-1, -1, 1), (0, 0, 0), (1, 1, 2)]
    assert {each.elements for each in examine(np.arange(256, dtype=np.uint8))[1]} == {2}
    assert examine(np.array([True, False, True]))[1] == [(0, 0, 1), (1, 1, 2)]


def test_complex_numbers_and_strings_are_measured_by_size():
    assert examine(np.complex64([3 + 4j, 0]))[0].maximum == 5
    known, _ = examine(np.array(["", "abc"]))
    assert (known.zeros, known.mean) == (1, 1.5)


def test_a_huge_tensor_is_streamed_and_can_be_cancelled():
    def stop_early(done):
        if done > 0.01:
            raise CancelledError

    tracemalloc.start()
    try:
        with pytest.raises(CancelledError):
            statistics(Counting((10**9,)), stop_early)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
