"""After random edits that leave a model able to run, every stored type is held against what onnxruntime computes."""

import os
from random import Random

import numpy as np
import onnx
import pytest

import netwright
from netwright.edits.stale import shapes
from netwright.graph.types import element_type, shape_of
from tests.edits import samples
from tests.edits.random_edits import RandomEditor
from tests.models import run

SEEDS = range(int(os.environ.get("NETWRIGHT_SEEDS", "2")))
UNARY = [
    ("Relu", [], {}),
    ("Transpose", [], {}),
    ("Flatten", [], {"axis": 0}),
    ("Cast", [], {"to": "float64"}),
    ("Cast", [], {"to": "float32"}),
    ("Cast", [], {"to": "int64"}),
    ("Unsqueeze", [[0]], {}),
    ("ReduceMax", [], {"axes": [0], "keepdims": 1}),
    ("Mul", [2], {}),
    ("Add", [[[[1]], [[2]]]], {}),
    ("Reshape", [[-1]], {}),
    ("Shape", [], {}),
]
SETTINGS = [("axis", 0), ("axis", 1), ("keepdims", 0), ("keep", 0), ("axes", [-1]), ("to", "float64"), ("end", 1)]
DATA = [2, [2], [-1], [1, 6], [2, -1], [1], [[1], [2]], 4]


class TypeChanger(RandomEditor):
    def edit(self):
        d, pick, node, value = self.document, self.pick, self.node, self.value
        op, inputs, attributes = pick(UNARY)
        pick(
            [
                lambda: d.insert_node(op, value(), inputs, **attributes),
                lambda: d.insert_node(op, (user := node()).inputs[0], inputs, before=user, **attributes),
                lambda: d.add_output(value(), d.graph),
                lambda: d.bridge(node()),
                lambda: d.connect(value(), node(), self.position()),
                lambda: d.replace_uses(value(), value()),
                self.rewire_in_two_steps,
                lambda: d.add_node(op, [value(), *inputs], **attributes),
                lambda: d.change_operator(node(), op, **attributes),
                lambda: d.replace_chains([self.nodes()], op, **attributes),
                lambda: [
                    d.set_attribute(each, *setting)
                    for each in [node()]
                    for setting in SETTINGS
                    if each.attribute(setting[0])
                ],
                lambda: d.set_tensor(self.constant(), pick(DATA)),
                lambda: d.set_shape("x", pick([[4, 3], [1, 6], [3], [6, 2], [2, 2, 3], [2, 1]])),
                lambda: d.set_type("x", "float64"),
            ]
        )()

    def rewire_in_two_steps(self):
        node, position = self.node(), self.position()
        with self.document.step():
            self.document.disconnect(node, position)
            self.document.connect(self.value(), node, position)


def forget_types(graph, is_main):
    del graph.value_info[:]
    for port in graph.output:
        port.ClearField("type")
    for port in [] if is_main else graph.input[2:]:
        port.ClearField("type")
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                forget_types(attribute.g, False)


def computed(document, truth):
    """Every value of the main graph, from a copy of the model that has no stored types to go by."""
    model = onnx.load_from_string(document.dump())
    forget_types(model.graph, True)
    known = {port.name for port in model.graph.output}
    model.graph.output.extend(
        onnx.ValueInfoProto(name=name) for node in model.graph.node for name in node.output if name not in known
    )
    inputs = {
        value.name: np.full(value.type.shape, truth if value.name in "pq" else 1, value.type.dtype)
        for value in document.graph.inputs
    }
    return inputs, dict(zip([port.name for port in model.graph.output], run(model, **inputs), strict=True))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["PLAIN", "NESTED", "LOOP", "FUNCTION"])
@pytest.mark.parametrize("allowance", [0, 8, shapes._ALLOWANCE])
def test_no_stored_type_is_stale(name, seed, allowance, monkeypatch):
    """A small allowance stands for a large model, of which only the part near the edit is inferred again."""
    monkeypatch.setattr(shapes, "_ALLOWANCE", allowance)
    monkeypatch.setattr(shapes, "_ALLOWANCE_FOR_AN_INPUT", allowance)
    document = samples.document(getattr(samples, name), typed=True)
    editor = TypeChanger(document, Random(f"{name}{seed}{allowance}"), [])
    for _ in range(25):
        position = document.history.position
        try:
            editor.edit()
        except (netwright.Error, IndexError):
            continue
        try:
            results = [computed(document, truth) for truth in (True, False)]
        except Exception:  # onnxruntime's errors have no common base
            document.history.go_to(position)
            continue
        done = [step.label for step in document.history.steps[: document.history.position]]
        for inputs, arrays in results:
            for value_name, array in arrays.items():
                stored = document.value(value_name).declared_type
                shape = shape_of(stored)
                assert element_type(stored) in (None, array.dtype.name), (value_name, done)
                if shape is not None and any(dim is not None for dim in shape):
                    assert len(shape) == array.ndim, (value_name, done)
                    assert all(
                        dim == size for dim, size in zip(shape, array.shape, strict=True) if isinstance(dim, int)
                    ), (value_name, done)
            for value, array in zip(document.graph.outputs, run(document.dump(), **inputs), strict=True):
                np.testing.assert_array_equal(array, arrays[value.name], err_msg=str(done))
