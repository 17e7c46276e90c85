"""Holds resources/operators to the schemas, to real models and to onnxruntime."""

import re

import numpy as np
import onnx
import pytest
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

import netwright
from netwright import ops
from netwright.graph import Kind
from netwright.ops.onnx import find, table
from tests.models import corpus, floats, make_model, operator_cases, run
from tests.ops.nodes import every_version, lone

SPECS = [spec for name, domain, version in every_version() if (spec := find(domain, name, ((domain, version),)))]
ATTRIBUTES = [(spec, attribute) for spec in SPECS for attribute in spec.attributes.values()]


def violations(document):
    model = document.model
    return [each.message for graph in model.graphs() for node in graph.nodes for each in ops.check_node(model, node)]


def test_every_name_in_the_table_is_an_operator():
    listed = " ".join(table.read("categories").values()).split()
    assert len(listed) == len(set(listed))
    assert {*listed, *table.read("attributes")["take_any_attribute"].split()} <= {each[0] for each in every_version()}


def test_every_standard_operator_has_a_category():
    assert {schema.name for schema in onnx.defs.get_all_schemas()} <= table.categories().keys()


def test_every_part_of_every_rule_applies_somewhere():
    for rule in table.read("attributes")["rule"]:
        named = [(spec, each.name) for spec, each in ATTRIBUTES if each.name in rule["attributes"].split()]
        for key in {"attributes", "operators"} & rule.keys():
            for part in rule[key].split():
                narrowed = rule | {key: part}
                assert any(table.applies(narrowed, spec.name, spec.since_version, name) for spec, name in named), part


def test_rules_fit_the_kinds_and_the_defaults():
    for spec, each in ATTRIBUTES:
        if each.role is ops.Role.BOOL:
            assert (each.kind, each.default or 0) in [(Kind.INT, 0), (Kind.INT, 1)], (spec, each.name)
        if each.role is ops.Role.AXIS or each.minimum is not None:
            assert each.kind.item is Kind.INT, (spec, each.name)
        if each.choices and each.default not in (None, "") and not each.kind.is_list:
            assert each.default in each.choices.keys() | each.tolerated, (spec, each.name)


def test_offered_strings_are_in_the_operators_documentation():
    for spec, each in ATTRIBUTES:
        if each.kind.item is Kind.STRING and each.role is ops.Role.PLAIN and spec.domain in ("", "ai.onnx.ml"):
            assert each.choices.keys() <= set(re.findall(r"\w+", f"{each.doc} {spec.doc}")), (spec, each.name)


def test_no_operator_case_has_a_violation():
    found = {case.name: violations(netwright.load(case.model.SerializeToString())) for case in operator_cases()}
    assert len(found) > 2000
    assert {name: messages for name, messages in found.items() if messages} == {}


def test_no_model_has_a_false_violation():
    found = {path.stem for path in corpus() if violations(netwright.open(path))}
    assert found == {"duplicate_attribute"}


IMAGE = np.ones((1, 4, 2, 2), np.float32)
SCALES = {"r": np.float32([]), "s": np.float32([1, 1, 2, 2])}
RUNNABLE = [
    ("Pad", "mode", (11, 18, 19), {"p": np.int64([0, 0, 1, 1] * 2)}, {}),
    ("Resize", "mode", (10,), {"s": SCALES["s"]}, {}),
    ("Resize", "mode", (11, 19), SCALES, {}),
    ("Resize", "nearest_mode", (13,), SCALES, {}),
    ("Resize", "coordinate_transformation_mode", (11, 13, 19), SCALES | {"r": np.float32([0] * 4 + [1] * 4)}, {}),
    ("GridSample", "mode", (16, 20), {"g": np.zeros((1, 1, 1, 2), np.float32)}, {}),
    ("ScatterElements", "reduction", (16, 18), {"i": np.zeros(IMAGE.shape, np.int64), "u": IMAGE}, {}),
    ("DepthToSpace", "mode", (13,), {}, {"blocksize": 2}),
    ("MaxPool", "auto_pad", (12,), {}, {"kernel_shape": [1, 1]}),
]


@pytest.mark.parametrize(("op_type", "name", "opsets", "weights", "others"), RUNNABLE)
def test_a_choice_is_accepted_just_when_onnxruntime_runs_it(op_type, name, opsets, weights, others):
    words = {word for spec, each in ATTRIBUTES if (spec.name, each.name) == (op_type, name) for word in each.choices}
    for opset in opsets:
        for word in [*sorted(words), "", "misspelt"]:
            node = helper.make_node(op_type, ["x", *weights], ["y"], **others, **{name: word})
            model = make_model([node], [floats("x", IMAGE.shape)], [floats("y", None)], weights, opset)
            try:
                runs = bool(run(model, x=IMAGE))
            except (runtime.Fail, runtime.RuntimeException, runtime.InvalidArgument):
                runs = False
            assert runs == (not violations(netwright.load(model.SerializeToString()))), (opset, word)


def test_an_opset_newer_than_ours_may_have_more_than_we_know():
    document, _ = lone("Pad", ("x", "p"), opset=onnx.defs.onnx_opset_version() + 1, mode="novel", novelty=1)
    assert violations(document) == []
