import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import netwright
from netwright.graph import ArrayTensor
from tests.models import make_model, odd

CODES = sorted(helper.get_all_tensor_dtypes())


def sample(code, count):
    dtype = helper.tensor_dtype_to_np_dtype(code)
    if code == TensorProto.STRING:
        return np.array([f"é{index}" for index in range(count)], object)
    numbers = np.random.default_rng(code).integers(-2, 2, count)
    unsigned = dtype.name.startswith(("u", "bool", "float8_e8m0"))
    return (numbers + 2 + (code == TensorProto.FLOAT8E8M0) if unsigned else numbers).astype(np.float32).astype(dtype)


def only_tensor(proto):
    model = make_model([], [], [])
    model.graph.initializer.append(proto)
    return netwright.load(model.SerializeToString()).tensor(proto.name)


@pytest.mark.parametrize("count", [7, 40_001], ids=["small", "large"])
@pytest.mark.parametrize("raw", [True, False], ids=["raw", "typed"])
@pytest.mark.parametrize("code", CODES, ids=TensorProto.DataType.Name)
def test_every_dtype_reads_as_onnx_reads_it(code, raw, count):
    values = sample(code, count)
    proto = numpy_helper.from_array(values, "w") if raw else helper.make_tensor("w", code, [count], values)
    expected = numpy_helper.to_array(proto)
    tensor = only_tensor(proto)
    assert tensor.numpy().dtype == expected.dtype
    assert tensor.numpy().tolist() == expected.tolist()
    assert tensor.elements(3, 6).tolist() == expected[3:6].tolist()
    if code != TensorProto.STRING:
        packed = numpy_helper.from_array(expected).raw_data
        assert tensor.tobytes() == ArrayTensor(expected).tobytes() == packed
        assert tensor.tobytes(1) == ArrayTensor(expected).tobytes(1) == packed[:1]


def test_extreme_integers_in_typed_fields():
    assert only_tensor(helper.make_tensor("w", TensorProto.INT64, [2], [-1, -(2**63)])).numpy().tolist() == [
        -1,
        -(2**63),
    ]
    assert only_tensor(helper.make_tensor("w", TensorProto.UINT64, [], [2**64 - 1])).numpy() == 2**64 - 1


def test_sparse_tensors_are_expanded():
    assert netwright.open(odd("sparse_init")).tensor("w").numpy().tolist() == [0, 1]
    assert netwright.open(odd("sparse_attr")).tensor("y").numpy().tolist() == [0, 1]


def test_an_unknown_dtype_is_bytes():
    tensor = netwright.open(odd("future_dtype")).tensor("w")
    assert tensor.tobytes() == np.float32([1, 1]).tobytes()
    with pytest.raises(netwright.DataError, match=r"dtype\(40\)"):
        tensor.numpy()


@pytest.mark.parametrize("dims", [[3], [2**40, 2**20], [-2, -1]])
def test_a_shape_that_the_data_does_not_back_is_refused(dims):
    tensor = only_tensor(TensorProto(name="w", data_type=TensorProto.FLOAT, dims=dims, raw_data=bytes(8)))
    with pytest.raises(netwright.DataError, match="8 bytes"):
        tensor.numpy()


def test_the_array_is_the_callers_own():
    document = netwright.open(odd("plain"))
    document.tensor("w").numpy()[:] = 5
    assert numpy_helper.to_array(onnx.load_from_string(document.dump()).graph.initializer[0]).tolist() == [1, 1]
