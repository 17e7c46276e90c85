import math

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import netwright
from netwright.analysis.running.deviation import deviation
from netwright.errors import RunError
from tests.layered import WIDTH, layered, renumbered
from tests.models import floats, make_model, run, save_external

node = helper.make_node


def load(model):
    return netwright.load(model.SerializeToString())


def nudge(document, name, by=0.5):
    values = document.tensor(name).numpy()
    values[3, 5] += by
    document.set_tensor(name, values)


def test_the_figures_are_numpys_and_the_node_is_the_weights_user():
    document = load(layered(range(30)))
    nudge(document, "w24")
    document.rename("y", "scores")
    document.rename("x", "y")
    x = np.random.default_rng(0).random((2, WIDTH), np.float32) / 1000
    comparison = document.compare(inputs={"y": x})
    (a,), (b,) = run(layered(range(30)), x=x), run(document.dump(), y=x)
    ((_, _, apart),) = comparison.outputs
    assert comparison.outputs[0].title == "scores (was y)"
    assert apart.absolute == pytest.approx(np.abs(a - b).max(), rel=1e-2)
    assert apart.relative == pytest.approx(np.abs(a - b).max() / np.abs(a).max(), rel=1e-2)
    assert apart.cosine == pytest.approx(np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-5)
    assert (comparison.close, comparison.parting.node.name) == (False, "matmul24")


@pytest.mark.parametrize("external", [False, True])
def test_the_original_outlives_saves(tmp_path, external):
    path = tmp_path / "m.onnx"
    save_external(layered(), path) if external else onnx.save(layered(), path)
    document = netwright.open(path)
    assert document.compare().identical
    nudge(document, "w1")
    document.save()
    nudge(document, "w2")
    document.save(external_data=not external)
    (tmp_path / "elsewhere").mkdir()
    document.save(tmp_path / "elsewhere" / "n.onnx")
    heard = []
    document.history.subscribe(heard.append)
    assert document.compare().parting.node.name == "matmul1"
    assert (heard, document.modified, document.history.position) == ([], False, 2)
    document.history.go_to(0)
    assert document.compare().identical


def test_rounding_is_told_from_a_real_change():
    document = load(layered())
    document.set_tensor("w0", document.tensor("w0").numpy() * np.float32(1 + 1e-6))
    comparison = document.compare()
    assert comparison.verdict() == "The output is close, but not identical."
    assert (comparison.parting.node.name, comparison.beyond_rounding) == ("matmul0", None)
    document.set_attribute("leaky2", "alpha", 0.9)
    assert document.compare().beyond_rounding.node.name == "leaky2"


def test_an_inserted_node_is_where_they_part():
    model = layered()
    model.graph.node.insert(7, node("Neg", ["m2"], ["negated"], "inserted"))
    model.graph.node[8].input[0] = "negated"
    assert load(renumbered(model)).compare(load(layered())).parting.node.op_type == "Neg"


def test_sizes_and_types_that_differ_are_reconciled():
    def doubling(dtype, batch):
        ports = [helper.make_tensor_value_info(name, dtype, [batch, 3]) for name in "xy"]
        return load(make_model([node("Add", ["x", "x"], ["y"])], ports[:1], ports[1:]))

    comparison = doubling(TensorProto.FLOAT16, "n").compare(doubling(TensorProto.FLOAT, 2), dims={"n": 5})
    assert comparison.identical
    assert comparison.notes == ["Run with n = 2, which the original needs."]
    assert doubling(TensorProto.FLOAT, 4).compare(doubling(TensorProto.FLOAT, "n")).identical


def test_a_part_is_compared_with_the_inner_values_of_the_whole():
    whole = load(layered())
    comparison = whole.extract(inputs=["a0"], outputs=["a2"]).compare(whole)
    assert comparison.verdict() == "The output is identical; 1 other could not be compared."


def test_an_original_that_cannot_run_is_blamed():
    fresh = netwright.new()
    fresh.add_output(fresh.add_node("Relu", [fresh.add_input("x", "float32", [2])]).outputs[0])
    assert fresh.run().outputs
    with pytest.raises(RunError, match="original has no outputs"):
        fresh.compare()
    broken = make_model([node("Missing", ["x"], ["y"])], [floats("x", [2])], [floats("y", [2])])
    with pytest.raises(RunError, match="In the original, the run stopped at Missing") as caught:
        fresh.compare(load(broken))
    assert caught.value.node is None


def test_the_relative_error_is_not_swayed_by_values_near_zero_or_by_masks():
    exact = np.random.default_rng(0).normal(size=1000).astype(np.float32)
    rounded = (exact + 8).astype(np.float16).astype(np.float32) - 8
    assert (np.abs(rounded - exact) / np.abs(exact)).max() > 0.1
    assert deviation(exact, rounded).relative < 2e-3
    masked = np.finfo(np.float32).min
    assert deviation(np.float32([masked, 2]), np.float32([masked, -2])) == (4, 2, -1, False, "")
    assert deviation(np.float32([0]), np.float32([1e-9])).relative == math.inf


def test_deviations_of_awkward_values():
    odd = np.float32([np.nan, np.inf, 0, 1])
    assert deviation(odd, odd.copy()).identical
    assert deviation(odd, np.float32([1, np.inf, 0, 1]))[:2] == (math.inf, math.inf)
    assert deviation(np.float32([0, 2]), np.float32([1, 3]))[:2] == (1, 0.5)
    assert not deviation(np.int64([2**62]), np.int64([2**62 + 1])).close
    assert deviation([{"a": 1.0, "b": 2.0}], [{"b": 2.5, "a": 1.0}]).absolute == 0.5
    assert deviation(np.array(["a", "b"], object), np.array(["a", "c"], object)).mismatch == "1 of 2 differ"
    assert deviation(odd, odd[:2]).mismatch == "float32[4] became float32[2]"
