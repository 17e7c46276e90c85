import random

import numpy as np
import onnx
import pytest
from onnx import parser

import netwright
from netwright.analysis.problems import examine, structural_problems
from netwright.analysis.shapes import infer_types
from tests.analysis.truth import case_inputs, parsed
from tests.models import corpus, odd, operator_cases, run, save_external, weighty

INVALID = {
    "cycle": "form a cycle",
    "dangling_input": "Nothing defines the input “nope”",
    "duplicate_attribute": "set 2 times",
    "duplicate_node_names": "also named",
    "future_dtype": "dtype(40)",
    "output_defined_twice": "more than once",
}


def problems_of(model):
    return examine(netwright.load(model.SerializeToString()).model).problems


def summary(problems):
    """Each problem's severity, with the first output of its node."""
    return [(each.severity, each.node.outputs[0].name if each.node else None) for each in problems]


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_only_invalid_models_have_errors(path):
    errors = [each for each in examine(netwright.open(path).model).problems if each.severity == "error"]
    if path.stem in INVALID:
        (error,) = errors
        assert INVALID[path.stem] in error.message
        assert error.node is not None
    else:
        assert not errors


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("bad = MatMul(x, x)", "MatMul cannot take float32[2, 3] and float32[2, 3]"),
        ("t = Transpose(x) bad = Add(x, t)", "do not broadcast"),
        ("i = Cast<to = 7>(x) bad = Add(x, i)", "of one type, but they are float32 and int64"),
        ("s = Constant<value_ints = [4, 2]>() bad = Reshape(x, s)", "6 elements do not fit the shape [4, 2]"),
        ("bad = Conv(image, w)", "has 3 channels, and the weights are for 4"),
        ('bad = DepthToSpace<blocksize = 1, mode = "DRC">(image)', "DepthToSpace.mode expects"),
        ("bad = Concat(x, x)", "Concat.axis is required"),
        ("bad = Relu(x, x)", "expects 1 input"),
        ("bad = Gelu(x)", "came in opset 20"),
        ("h = Cast<to = 16>(x) n = Tan(x) u = Cast<to = 4>(x) bad = Erf(u)", "cannot take uint16"),
        ('u = Cast<to = 16>(image) bad = Einsum<equation = "abcd->a">(u)', "bfloat16"),
        ("d = Cast<to = 11>(image) bad = LRN<size = 1>(d)", "no CPU kernel for LRN on float64"),
        ("bad = LRN<size = 2>(image)", "refuses this LRN"),
        ("bad = Add(x, gone) also = Neg(gone)", "“gone”; 2 nodes need it"),
        ("bad = Add(x, bad)", "its own output"),
    ],
)
def test_one_cause_gives_one_error_on_its_node(nodes, message):
    inputs = "float[2, 3] x, float[1, 3, 8, 8] image, float[2, 4, 1, 1] w"
    model = parsed(f"({inputs}) => (int64 y) {{ {nodes} a = Abs(bad) b = Add(a, a) y = Size(b) }}")
    problems = problems_of(model)
    assert summary(problems) == [("error", "bad")]
    assert message in problems[0].message
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(model, **{each.name: ones(each) for each in model.graph.input})


def ones(info):
    return np.ones([dim.dim_value for dim in info.type.tensor_type.shape.dim], np.float32)


def test_every_problem_is_listed_at_once_and_the_quick_ones_first():
    model = parsed("""(float[2, 3] x) => (double[?, ?] d, float[?] e) {
        a = MatMul(x, x)
        b = Softmax<axes = 1>(a)
        c = Cast<to = 11>(b)
        d = LRN<size = 1>(c)
        e = Plugin(gone)
    }""")
    document, stages = netwright.load(model.SerializeToString()), []
    found = examine(document.model, on_partial=stages.append)
    assert [sorted(name for _, name in summary(each.problems)) for each in (*stages, found)] == [
        ["b", "e", "e"],
        ["a", "b", "e", "e"],
        ["a", "b", "d", "e", "e"],
    ]
    assert stages[0].problems == structural_problems(document.model, document.graph)
    assert stages[1].types == found.types == infer_types(document.model)


@pytest.mark.parametrize("plugin", ["MyPlugin", "EfficientNMS_TRT"])
def test_an_unknown_operator_is_one_warning(plugin):
    nodes = f"a = {plugin}(x) b = {plugin}(a) y = Add(b, x)"
    (problem,) = problems_of(parsed(f"(float[2] x) => (float[2] y) {{ {nodes} }}"))
    assert (problem.severity, "2 nodes" in problem.message) == ("warning", True)


def test_an_operator_for_gpus_alone_is_a_warning():
    nodes = "y = com.microsoft.BiasAdd(x, bias, x)"
    (problem,) = problems_of(parsed(f"(float[1, 2, 320] x, float[320] bias) => (float[1, 2, 320] y) {{ {nodes} }}"))
    assert (problem.severity, "no CPU kernel" in problem.message) == ("warning", True)


def test_a_node_that_onnxruntime_crashes_on_costs_only_itself():
    nodes = "a = com.microsoft.QLinearSigmoid(x, scale, zero, scale) y = Transpose(x)"
    model = parsed(f"(uint8[2, 3] x, float scale, uint8 zero) => (uint8[?, ?] y) {{ {nodes} }}")
    document = netwright.load(model.SerializeToString())
    found = examine(document.model)
    assert summary(found.problems) == [("error", "a")]
    assert str(found.types[document.value("y")]) == "uint8[3, 2]"


@pytest.mark.parametrize(("size", "severity"), [("5", "error"), ("n", "warning"), ("?", "warning")])
def test_stale_shapes_are_one_problem_where_they_start(size, severity):
    text = f"(float[{size}] x) => (float[1] y) <float[1] a, float[1] b> {{ a = Neg(x) b = Neg(a) y = Neg(b) }}"
    problems = problems_of(parsed(text))
    assert summary(problems) == [(severity, "a")]
    assert (
        problems[0].message
        == f"“a” is stored as float32[1], but is float32[{size}]; 2 stored types after it went stale too."
    )


@pytest.mark.parametrize(("header", "message"), [({"opset": 99}, "up to opset"), ({"ir_version": 99}, "IR versions")])
def test_a_version_that_is_too_new_is_one_error(header, message):
    problems = problems_of(parsed("(float[2] x) => (float[2] y) { a = Neg(x) y = Relu(a) }", **header))
    assert summary(problems) == [("error", None)]
    assert message in problems[0].message


def test_a_missing_import():
    (problem,) = problems_of(parsed("(float[2] x) => (float[2] y) { a = my.One(x) y = my.One(a) }"))
    assert "“my” is used, but no opset" in problem.message


def branching(condition, then, after=""):
    branches = f"then_branch = t () => (a) {{ {then} }}, else_branch = e () => (b) {{ b = Neg(x) }}"
    return parsed(f"""(bool unknown, float[2, 3] x) => (float[2, 3] y) <bool never = {{0}}> {{
        before = Neg(x) y = If({condition}) <{branches}> {after} }}""")


def test_a_conflict_in_a_branch_counts_as_far_as_runs_reach_it():
    reshape = "s = Constant<value_ints = [4, 2]>() a = Reshape(x, s)"
    (problem,) = problems_of(branching("unknown", reshape))
    assert (problem.severity, problem.where) == ("warning", "t › Reshape → a")
    assert not problems_of(branching("never", reshape))


def test_a_subgraph_may_not_hide_a_name_that_is_in_scope():
    assert summary(problems_of(branching("unknown", "before = Abs(x) a = Abs(before)"))) == [("error", "before")]
    assert not problems_of(branching("unknown", "later = Abs(x) a = Abs(later)", after="later = Neg(x)"))


def test_a_cycle_through_a_capture():
    (problem,) = problems_of(branching("unknown", "a = Abs(later)", after="later = Neg(y)"))
    assert "2 nodes form a cycle" in problem.message


def test_unsorted_nodes_are_a_warning():
    assert [each.severity for each in problems_of(onnx.load(odd("unsorted")))] == ["warning"]


@pytest.mark.parametrize(("body", "message"), [("b = f.F(a)", "calling itself"), ("b = MatMul(a, a)", "cannot take")])
def test_a_fault_in_a_function_is_one_error_however_often_it_is_called(body, message):
    model = parser.parse_model(f"""<ir_version: 10, opset_import: ["": 18, "f": 1]>
        g (float[2, 3] x) => (float[?, ?] y, float[?, ?] z) {{ y = f.F(x) z = f.F(x) }}
        <domain: "f", opset_import: ["": 18, "f": 1]> F (a) => (b) {{ {body} }}""")
    (problem,) = problems_of(model)
    assert (problem.severity, problem.graph.name, message in problem.message) == ("error", "F", True)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"short")])
def test_a_bad_data_file_is_one_error_that_names_it(tmp_path, damage):
    path = save_external(weighty(), tmp_path / "m.onnx")
    damage(tmp_path / "weights.bin")
    (problem,) = examine(netwright.open(path).model).problems
    assert (problem.severity, "“weights.bin”" in problem.message) == ("error", True)


def test_operator_cases_that_onnxruntime_runs_have_no_errors():
    checked = 0
    for case in random.Random(1).sample(operator_cases(), 250):
        try:
            run(case.model, **case_inputs(case))
        except Exception:  # it does not run them all
            continue
        checked += 1
        assert not [each for each in problems_of(case.model) if each.severity == "error"], case.name
    assert checked > 150
