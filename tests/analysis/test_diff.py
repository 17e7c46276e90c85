import random
from collections import Counter
from itertools import pairwise

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper

import netwright
from tests.layered import layered, renumbered
from tests.models import corpus, floats, make_model, odd, save_external

node = helper.make_node


def diff(old, new):
    return netwright.diff(*(netwright.load(each.SerializeToString()) for each in (old, new)))


def lines(old, new):
    return list(map(str, diff(old, new).changes))


def kinds(old, new):
    return sorted(f"{each.verb} {each.subject}" for each in diff(old, new).changes)


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_a_model_does_not_differ_from_itself(path):
    assert netwright.diff(path, path).tally() == "No differences"


def test_only_the_real_change_shows_among_new_names():
    changed = layered(range(9))
    changed.graph.node[13].attribute[0].f = 0.1
    found = diff(renumbered(layered(range(9))), renumbered(changed, start=3))
    assert list(map(str, found.changes)) == ["changed attribute: LeakyRelu node_27: alpha: 0.25 → 0.1"]
    assert found.renamed_ports == [("input", "1", "4"), ("output", "38", "41")]


def test_a_layer_taken_from_like_layers_is_the_one_reported():
    found = diff(layered(range(9)), renumbered(layered([0, 1, 2, 3, 5, 6, 7, 8]))).changes
    assert [each.old.name for each in found if each.verb == "removed"] == ["matmul4", "leaky4", "add4", "w4"]
    assert [each.old.name for each in found if each.verb != "removed"] == ["matmul5", "add5"]


def test_retrained_weights_change_no_node():
    assert kinds(layered(), renumbered(layered(seed=1))) == ["changed weight"] * 4


def test_the_last_value_of_a_large_weight_is_found_wherever_it_is_stored(tmp_path):
    values = np.zeros(3 << 19, np.float32)

    def model():
        return make_model([node("Neg", ["w"], ["y"])], [], [floats("y", None)], {"w": values})

    old = save_external(model(), tmp_path / "m.onnx")
    assert not netwright.diff(old, netwright.load(model().SerializeToString())).changes
    values[-1] = 0.5
    (change,) = netwright.diff(old, netwright.load(model().SerializeToString())).changes
    assert str(change) == "changed weight: w: 1 of 1,572,864 values changed, by at most 0.5"


def test_each_kind_of_change_is_worded():
    new = layered()
    graph = new.graph
    graph.node[-1].op_type = "Sigmoid"
    graph.node[1].ClearField("attribute")
    graph.node[3].input[1] = "w0"
    graph.node[4].doc_string = "why"
    graph.input[0].type.tensor_type.shape.dim[0].dim_value = 4
    graph.input.append(floats("extra", [1]))
    graph.output.append(floats("m0", None))
    graph.initializer.append(numpy_helper.from_array(np.int64([1]), "spare"))
    new.opset_import[0].version = 19
    helper.set_model_props(new, {"author": "a\nb"})
    assert lines(layered(), new) == [
        "added input: extra: float32[1]",
        "changed input: x: float32[batch, 72] → float32[4, 72]",
        "added output: m0: float32",
        "removed attribute: LeakyRelu leaky0: alpha: 0.25",
        "changed node: MatMul matmul1: input 1: “w1” → “w0”",
        "added metadata: LeakyRelu leaky1: description: why",
        "changed node: Sigmoid tanh: Tanh → Sigmoid",
        "added weight: spare: int64[1]",
        "changed metadata: model: opset: 18 → 19",
        "added metadata: model: metadata author: a\\nb",
    ]


def test_changes_in_subgraphs_and_functions():
    old, new = onnx.load(odd("loop_capture")), onnx.load(odd("loop_capture"))
    assert not lines(old, renumbered(new))
    body = next(each for each in new.graph.node if each.op_type == "Loop").attribute[0].g
    next(each for each in body.node if each.op_type != "Identity").op_type = "Max"
    assert kinds(old, renumbered(new)) == ["changed node"]

    def calling(name, operator):
        model = make_model([node(name, ["x"], ["y"], domain="local")], [floats("x", [1])], [floats("y", [1])])
        model.functions.append(helper.make_function("local", name, ["a"], ["b"], [node(operator, ["a"], ["b"])], []))
        return model

    assert diff(calling("F", "Neg"), calling("G", "Neg")).tally() == "The same structure; 1 name differs"
    assert lines(calling("F", "Neg"), calling("F", "Abs")) == ["changed node: F › Abs → b: Neg → Abs"]


def test_a_constant_node_is_a_weight():
    def model(value):
        nodes = [node("Constant", [], ["c"], value_floats=[value]), node("Add", ["x", "c"], ["y"])]
        return make_model(nodes, [floats("x", [1])], [floats("y", [1])])

    assert lines(model(1.0), model(2.0)) == ["changed weight: c: [1.0] → [2.0]"]
    assert not lines(model(float("nan")), model(float("nan")))


@given(st.integers(0, 10**6))
def test_any_graph_renamed_and_shuffled_shows_just_its_edits(seed):
    chance = random.Random(seed)
    names, nodes = ["x"], []
    for number in range(chance.randrange(2, 60)):
        if number and chance.random() < 0.5:
            nodes.append(node("Add", chance.choices(names[-6:], k=2), [f"v{number}"]))
        else:
            nodes.append(node("Elu", [chance.choice(names[-6:])], [f"v{number}"], alpha=1.0))
        names.append(f"v{number}")
    used = {name for each in nodes for name in each.input}
    nodes.append(node("Sum", [name for name in names if name not in used], ["y"]))
    old = make_model(nodes, [floats("x", [1])], [floats("y", [1])])
    units = [each for each in nodes if each.op_type == "Elu"]
    edited = chance.sample(units, min(len(units), chance.randrange(4)))
    for each in edited:
        each.attribute[0].f = 2
    chance.shuffle(nodes)
    new = renumbered(make_model(nodes, [floats("x", [1])], [floats("y", [1])]))
    assert kinds(old, new) == ["changed attribute"] * len(edited)


def network(chance):
    """Blocks such as exporters give: residual links, twins, shared and private weights, branches and dead ends."""
    nodes, weights, last = [], {"shared": np.float32([1])}, "x"

    def add(operator, *inputs, **attributes):
        nodes.append(node(operator, inputs, [f"v{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def branch(*captured):
        name = f"b{len(nodes)}{captured[0]}"
        inner = [node("Abs", [each], [f"{name}{at}"]) for at, each in enumerate(captured)]
        inner.append(node("Sub", [f"{name}0", f"{name}1"], [name]))
        return helper.make_graph(inner, "branch", [], [floats(name, None)])

    for block in range(chance.randrange(3, 25)):
        weights[f"w{block}"] = np.float32([block + 2])
        inner = add("Elu", add("Mul", last, chance.choice(["shared", f"w{block}"])), alpha=1.0)
        match chance.randrange(5):
            case 0:
                inner = add("Div", add("Tanh", add("Neg", inner)), add("Exp", add("Neg", inner)))
            case 1:
                one, two = add("Sin", inner), add("Sin", inner)
                inner = add("If", "x", then_branch=branch(one, two), else_branch=branch(two, one))
            case 2:
                add("Floor", add("Ceil", inner))
        last = add("Add", chance.choice([last, "x"]), inner)
    nodes.append(node("Identity", [last], ["y"]))
    return make_model(nodes, [floats("x", [1])], [floats("y", [1])], weights)


def shuffle(graph, chance):
    order = {each.output[0]: chance.random() for each in graph.node}
    graph.node.sort(key=lambda each: order[each.output[0]])
    for attribute in (attribute for each in graph.node for attribute in each.attribute if attribute.HasField("g")):
        shuffle(attribute.g, chance)


@given(st.integers(0, 10**6))
def test_insertions_and_removals_among_new_names_and_a_new_order_are_all_that_shows(seed):
    old, new, chance = network(random.Random(seed)), network(random.Random(seed)), random.Random(-seed)
    nodes, expected = new.graph.node, Counter()
    units = [each for each in nodes if each.op_type == "Elu"]
    for unit in chance.sample(units, chance.randrange(1, min(len(units), 6))):
        users = [each for each in nodes if unit.output[0] in each.input]
        match chance.randrange(3):
            case 0:
                unit.attribute[0].f = 2
                expected.update(["changed attribute"])
            case 1:
                user, name = chance.choice(users), f"after_{unit.output[0]}"
                user.input[:] = [name if each == unit.output[0] else each for each in user.input]
                nodes.append(node(chance.choice(["Neg", "Relu"]), unit.output, [name]))
                expected.update(["added node", "changed node"])
            case 2:
                for user in users:
                    user.input[:] = [unit.input[0] if each == unit.output[0] else each for each in user.input]
                nodes.remove(unit)
                expected.update(["removed node", *["changed node"] * len(users)])
    shuffle(new.graph, chance)
    assert Counter(kinds(renumbered(old), renumbered(new))) == expected


def test_all_between_two_edits_of_a_chain_without_weights_is_matched():
    def model(*inserted):
        nodes = [node("Add", [f"n{at}" if at in inserted else f"v{at}", "v0"], [f"v{at + 1}"]) for at in range(5000)]
        nodes += (node("Neg", [f"v{at}"], [f"n{at}"]) for at in inserted)
        return make_model(nodes, [floats("v0", [1])], [floats("v5000", [1])])

    assert kinds(model(9), renumbered(model(2500, 4000))) == ["added node"] * 2 + ["changed node"] * 3 + [
        "removed node"
    ]


def test_the_node_taken_from_a_run_of_like_ones_is_known_by_its_name():
    def model(*numbers):
        nodes = [node("Relu", [f"v{before}"], [f"v{at}"], f"relu{at}") for before, at in pairwise((0, *numbers))]
        return make_model(nodes, [floats("v0", [1])], [floats("v6", [1])])

    changes = diff(model(1, 2, 3, 4, 5, 6), model(1, 3, 4, 6)).changes
    assert [each.old.name for each in changes if each.verb == "removed"] == ["relu2", "relu5"]


def test_an_element_type_is_named_and_not_numbered():
    old, new = (
        make_model([node("Cast", ["x"], ["y"], name="cast", to=to)], [floats("x", [2])], [floats("y", [2])])
        for to in (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16)
    )
    assert lines(old, new) == ["changed attribute: Cast cast: to: float32 → float16"]
