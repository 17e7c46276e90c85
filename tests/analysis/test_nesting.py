"""Values inside branches, loops and functions."""

import numpy as np
import onnx
import pytest

import netwright
from netwright.analysis.running.nesting import occasion
from netwright.analysis.summary import node_costs, types_at
from netwright.progress import ignore_progress
from tests.tflite import models

HEADER = '<ir_version: 10, opset_import: ["": 18, "local": 1]>'


def load(text):
    return netwright.load(onnx.parser.parse_model(HEADER + text).SerializeToString())


@pytest.fixture
def branches():
    return load("""
        g (float[2] x, bool c) => (float[2] y) <float[2] w = {1, 2}, bool always = {1}> {
            n = Neg(x)
            r = If(c) <
                then_branch = yes () => (float[2] t) {
                    shifted = Add(n, w)
                    t = If(always) <
                        then_branch = a () => (float[2] scaled) <float[2] v = {3, 4}> {
                            root = Sqrt(shifted)
                            scaled = Mul(root, v)
                        },
                        else_branch = b () => (float[2] same) { same = Identity(shifted) }>
                },
                else_branch = no () => (float[2] e) { e = Abs(n) }>
            y = Neg(r)
        }""")


def test_the_branch_that_is_taken_shows_its_values(branches):
    run = branches.run({"x": [-3, -7], "c": True})
    assert [run.value(name).tolist() for name in ("root", "shifted", "scaled")] == [[2, 3], [4, 9], [6, 12]]
    assert occasion(branches.model, branches.value("root")) == ""
    with pytest.raises(netwright.RunError, match="does not reach it"):
        run.value("e")
    assert branches.run({"x": [3, 7], "c": False}).value("e").tolist() == [3, 7]


def test_the_first_nan_and_the_parting_are_found_inside_a_branch(branches):
    assert branches.run({"x": [5, 0], "c": True}).first_non_finite().name == "root"
    branches.set_tensor("v", [3, 5])
    assert branches.compare(inputs={"x": [-3, -7], "c": True}).parting.value.name == "scaled"


def test_a_nan_that_never_leaves_its_branch_is_found():
    document = load("""
        g (float[1] x, bool c) => (bool[1] y) {
            y = If(c) <
                then_branch = yes () => (bool[1] t) { root = Sqrt(x)  t = IsNaN(root) },
                else_branch = no () => (bool[1] e) { e = IsNaN(x) }>
        }""")
    assert document.run({"x": [-1], "c": True}).first_non_finite().name == "root"


def test_each_call_of_a_function_costs_what_its_own_shapes_say():
    document = load("""
        g (float[?, 4] x, float[4, 8] v, float[8, 2] w) => (float[?, 2] y) { t = local.F(x, v)  y = local.F(t, w) }
        <domain: "local", opset_import: ["": 18, "local": 1]> F (a, b) => (c) { c = local.G(a, b) }
        <domain: "local", opset_import: ["": 18]> G (d, e) => (f) { f = MatMul(d, e) }""")
    costs = node_costs(document.model, types_at(document.model, {"x[0]": 3}, ignore_progress), ignore_progress)
    assert [costs[document.value(name).producer].macs for name in "tyf"] == [3 * 4 * 8, 3 * 8 * 2, 3 * 4 * 8]


def test_a_loop_and_a_scan_show_their_first_iteration():
    document = load("""
        g (float[2, 3] x, int64 trips) => (float[2] y) <float[2] start = {1, 2}> {
            total = Scan(start, x) <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
                body = s (float[2] sum, float[2] column) => (float[2] next) { next = Add(sum, column) }>
            y = Loop(trips, , total) <body = l (int64 i, bool go, float[2] held) => (bool on, float[2] doubled) {
                on = Identity(go)
                doubled = Add(held, held)
            }>
        }""")
    x = np.arange(6).reshape(2, 3)
    run = document.run({"x": x, "trips": 3})
    assert [run.value(name).tolist() for name in ("column", "next", "i", "doubled")] == [[2, 5], [3, 7], 0, [8, 28]]
    assert occasion(document.model, document.value("i")) == "first iteration"
    with pytest.raises(netwright.RunError, match="does not reach it"):
        document.run({"x": x, "trips": 0}).value("doubled")


def test_a_function_shows_its_first_call_with_that_calls_attributes():
    document = load("""
        g (float[2] x) => (float[2] y) <float[2] w = {1, 1}> {
            t = local.Outer<slope = 0.5>(x, w)
            y = local.Outer<slope = 0.25>(t, w)
        }
        <domain: "local", opset_import: ["": 18, "local": 1]>
        Outer <slope> (a, b) => (c) { less = Sub(a, b)  c = local.Inner<factor: float = @slope>(less) }
        <domain: "local", opset_import: ["": 18]>
        Inner <factor> (d, low) => (f) { leaked = LeakyRelu<alpha: float = @factor>(d)  f = Clip(leaked, low) }
        <domain: "local", opset_import: ["": 18]>
        Unused (p) => (q) { q = Neg(p) }""")
    run = document.run({"x": [-3, 3]})
    assert [run.value(name).tolist() for name in ("f", "less", "b")] == [[-2, 2], [-4, 2], [1, 1]]
    assert occasion(document.model, document.value("f")) == "first call"
    with pytest.raises(netwright.RunError, match="not part of a run"):
        run.value("q")


def tflite_branches():
    b = models.Builder()
    x, condition = b.input("x", [1]), b.input("c", [1], "bool")
    negated = b.op("NEG", [x], [b.tensor("negated", [1])])
    b.finish(
        b.op("IF", [condition, negated], [b.tensor("y", [1])], "IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    )
    for name, operator in ("yes", "SQUARE"), ("no", "ABS"):
        b.start(name)
        inner = b.op(operator, [b.input(f"{name}_in", [1])], [b.tensor(f"{name}_inner", [1])])
        b.finish(b.op("NEG", [inner], [b.tensor(f"{name}_out", [1])]))
    return netwright.load(models.packed(b.model))


def test_a_tflite_branch_shows_its_values():
    document = tflite_branches()
    run = document.run({"x": [3], "c": [True]})
    assert [run.value(name).item() for name in ("yes_inner", "yes_in", "y")] == [9, -3, -9]
    with pytest.raises(netwright.RunError, match="does not reach it"):
        run.value("no_inner")
    assert document.run({"x": [3], "c": [False]}).value("no_inner").item() == 3


def test_a_tflite_loop_shows_its_first_iteration():
    document = netwright.load(models.loops())
    run, (first, second) = document.run({"x": [-2]}), document.graph.nodes
    body = first.attribute("body").value
    assert [run.value(node.outputs[0]).item() for node in body.nodes] == [2, 11]
    assert occasion(document.model, body.outputs[0]) == "first iteration"
    with pytest.raises(netwright.RunError, match="does not reach it"):
        run.value(second.attribute("body").value.outputs[0])
