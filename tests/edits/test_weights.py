"""Changing constants, and weights to and from numpy's files."""

import numpy as np
import pytest

import netwright
from netwright.graph import DTYPES, PackedTensor, numpy_dtype
from tests.edits import samples
from tests.edits.samples import checked_run, producer
from tests.models import odd, run, save_external, weighty

SHARED = "g (float[2] x) => (float[2] y) %s { %s a = Add(x, k) y = Mul(a, k) }"
KINDS = [SHARED % ("<float[2] k = {1, 2}>", ""), SHARED % ("", "k = Constant <value_floats = [1.0, 2.0]> ()")]


@pytest.mark.parametrize("text", KINDS)
def test_a_shared_constant_changes_for_all_uses_or_for_one(text):
    model, x = samples.document(text), np.float32([0, 0])
    model.set_tensor("k", [3, 4])
    assert checked_run(model, x=x)[0].tolist() == [9, 16]
    own = model.set_elements("k", {1: 10}, only_for=producer(model, "y"))
    assert checked_run(model, x=x)[0].tolist() == [9, 40]
    assert model.set_tensor(own, "[0, 1]", only_for=(producer(model, "y"), 1)) is own


@pytest.mark.parametrize(
    ("dtype", "data"),
    [
        ("int4", [9]),
        ("float16", [100000.0]),
        ("uint8", np.int64([-1])),
        ("int64", [0.5]),
        ("int64", [2**63]),
        ("float32", ["a"]),
        ("float32", [[1], [1, 2]]),
        ("float32", np.complex64([1j])),
        ("string", [1]),
        ("bool", [2]),
    ],
)
def test_what_does_not_fit_is_refused(dtype, data):
    model = netwright.new()
    model.add_constant("k", ["a"] if dtype == "string" else [1], dtype)
    with pytest.raises(netwright.EditError, match="Cannot set “k”"):
        model.set_tensor("k", data)


def test_a_literal_takes_its_dtype_from_the_spec_and_the_other_inputs():
    model = netwright.new()
    x = model.add_input("x", "float16", [4])
    nodes = [model.add_node("Reshape", [x, [2.0, -1]]), model.add_node("Add", [1, x]), model.add_node("Gather", [x, 0])]
    assert [each.tensor.dtype for node in nodes for each in node.inputs if each.tensor] == ["int64", "float16", "int64"]


def test_editing_cells_reads_only_those_cells(tmp_path, monkeypatch):
    model = netwright.open(save_external(weighty(), tmp_path / "m.onnx"))
    expected, lengths = model.tensor("w").numpy(), []
    stored: PackedTensor = model.tensor("w")
    read = stored.read
    monkeypatch.setattr(stored, "read", lambda offset, length: lengths.append(length) or read(offset, length))
    for index, number in [(5, 1.0), (8000, 2.0), (5, 3.0), (6, 4.0)]:
        model.set_elements("w", {index: number})
    model.undo()
    model.set_elements("w", {7: 5.0})
    assert max(lengths) <= 16
    expected.flat[[5, 7, 8000]] = 3, 5, 2
    model.save()
    np.testing.assert_array_equal(netwright.open(model.path).tensor("w").numpy(), expected)


def test_every_dtype_survives_npz(tmp_path):
    source, target = netwright.new(), netwright.new()
    for dtype in DTYPES:
        data, blank = (["ä", "", "b"], [""]) if dtype == "string" else (np.ones(70_000, numpy_dtype(dtype)), [1])
        source.add_constant(f"layer/{dtype}", data, dtype)
        target.add_constant(f"layer/{dtype}", blank, dtype)
    source.export_weights(tmp_path / "w.npz")
    assert len(target.import_weights(tmp_path / "w.npz")) == len(DTYPES)
    (tmp_path / "w.npz").unlink()
    assert target.dump() == source.dump()


@pytest.mark.parametrize("name", ["all_dtypes", "nan_payload", "sparse_init", "future_dtype", "duplicate_initializer"])
def test_importing_what_was_exported_changes_nothing(name, tmp_path):
    model = netwright.open(odd(name))
    model.export_weights(tmp_path / "w.npz")
    assert (model.import_weights(tmp_path / "w.npz"), model.modified) == ([], False)


def test_weights_from_numpys_own_files(tmp_path):
    model = netwright.load(weighty().SerializeToString())
    np.savez_compressed(tmp_path / "w.npz", w=np.zeros((4, 2048)), c=np.ones(2048, ">f4"))
    np.save(tmp_path / "b.npy", np.int32([2]))
    model.import_weights(tmp_path / "w.npz")
    model.load_tensor("b", tmp_path / "b.npy")
    assert (run(model.dump(), x=samples.numbers(1, 4))[0] == 3).all()


@pytest.mark.parametrize(
    ("write", "reason"),
    [
        (lambda path: np.savez(path, w=np.array([{}], object)), "Python objects"),
        (lambda path: np.savez(path, unheard=np.zeros(1)), "no such weight"),
        (lambda path: path.write_text("<html>"), "not a whole .npz"),
        (lambda path: None, "Cannot read"),
    ],
)
def test_a_bad_npz_is_refused(write, reason, tmp_path):
    write(tmp_path / "w.npz")
    with pytest.raises(netwright.Error, match=reason):
        netwright.load(weighty().SerializeToString()).import_weights(tmp_path / "w.npz")
