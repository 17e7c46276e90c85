import numpy as np
import pytest

import netwright
from netwright.codecs.npy import save_npy
from netwright.errors import CancelledError, DataError
from netwright.graph import DTYPES, ArrayTensor, numpy_dtype
from tests.models import odd

NARROW = [name for name, dtype in DTYPES.items() if 0 < dtype.bits <= 16 and name != "bool"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "w.npy"


@pytest.mark.parametrize("dtype", NARROW)
def test_every_value_of_a_narrow_type_survives(dtype, path):
    exact = numpy_dtype(dtype)
    values = np.arange(2 ** DTYPES[dtype].bits).astype(f"u{exact.itemsize}").view(exact).reshape(2, -1)
    save_npy(ArrayTensor(values), path)
    loaded = np.load(path, allow_pickle=False)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(loaded.astype(np.float64), values.astype(np.float64))
    assert loaded.dtype.kind in ("f" if DTYPES[dtype].family == "float" else "iu")


@pytest.mark.parametrize(
    "values",
    [
        np.float64(1e308),
        np.zeros((3, 0, 2), np.float32),
        np.array([2**64 - 1], np.uint64),
        np.array([[True], [False]]),
        np.array([1 - 2j], np.complex64),
        np.array([["", "é\0\n"], ["\udcff", "longer"]]),
        np.arange(2_100_003, dtype=np.float32).reshape(3, -1),
    ],
    ids=lambda values: f"{values.dtype}{values.shape}",
)
def test_the_file_is_the_one_numpy_writes(values, path, tmp_path):
    save_npy(ArrayTensor(values), path)
    np.save(tmp_path / "judge.npy", values, allow_pickle=False)
    assert path.read_bytes() == (tmp_path / "judge.npy").read_bytes()


def test_a_sparse_tensor_is_expanded(path):
    save_npy(netwright.open(odd("sparse_init")).tensor("w"), path)
    assert np.load(path).tolist() == [0, 1]


def test_what_npy_cannot_hold_is_refused(path):
    with pytest.raises(DataError, match="NUL"):
        save_npy(ArrayTensor(np.array(["a\0"], object)), path)
    with pytest.raises(DataError, match="unknown"):
        save_npy(netwright.open(odd("future_dtype")).tensor("w"), path)
    assert not list(path.parent.iterdir())


def test_cancelling_keeps_the_old_file(path):
    def cancel(done):
        if done:
            raise CancelledError

    path.write_bytes(b"old")
    with pytest.raises(CancelledError):
        save_npy(ArrayTensor(np.zeros(3_000_000, np.float32)), path, cancel)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]
