"""After any edit, the picture that was amended shows what a fresh one would."""

import contextlib
import random

import numpy as np
import pytest
import shapely

import netwright
from netwright.progress import ignore_progress
from netwright.ui import following
from netwright.ui.diagram.faces import NodeFaces
from netwright.ui.tasks import Task
from tests.benchmarks.make_llm import Decoder


def random_edit(document, rng):
    node = rng.choice([each for each in document.graph.nodes if each.inputs])
    other = rng.choice(list(document.graph.nodes)).outputs[0]
    rng.choice(
        [
            lambda: document.insert_node("Relu", node.outputs[0]),
            lambda: document.insert_node("Mul", node.inputs[0], [2.0], before=node),
            lambda: document.add_node("Neg", [other]),
            lambda: document.add_node("Add"),
            lambda: document.connect(other, node, 0),
            lambda: document.disconnect(node, 0),
            lambda: document.remove(node),
            lambda: document.bridge(node),
            lambda: document.duplicate(node),
            lambda: document.change_operator(node, "GlobalAveragePool"),
            lambda: document.set_literal(node, 0, [1.5, 2.5, 3.5]),
            lambda: document.add_output(other, type="float32[?]"),
            lambda: document.rename(rng.choice(document.graph.inputs), "n" * rng.randrange(1, 40)),
            document.undo,
            document.undo,
            document.redo,
        ]
    )()


def assert_true_to_the_model(browser):
    diagram, model = browser.diagram, browser.document.model
    drawn, fresh = diagram.contents, browser.view.contents(model, NodeFaces(model), ignore_progress)
    assert dict(zip(drawn.subjects, drawn.faces, strict=True)) == dict(zip(fresh.subjects, fresh.faces, strict=True))
    assert set(drawn.edges) == set(fresh.edges)
    geometry = diagram.geometry
    solid = geometry.boxes[~diagram.is_frame]
    np.testing.assert_allclose(
        solid[:, 2:] - solid[:, :2], np.array([face.size for face in drawn.faces])[~diagram.is_frame]
    )
    cores = shapely.box(*(solid + np.array([1, 1, -1, -1])).T)
    assert len(shapely.STRtree(cores).query(cores, "intersects").T) == len(cores), "two boxes overlap"
    boxes = shapely.box(*geometry.boxes.T)
    for index, wire in enumerate(drawn.wires):
        route = geometry.route(index)
        pieces = geometry.segments[route]
        assert set(geometry.segment_net[route]) == {wire.net}
        np.testing.assert_allclose(pieces[1:, :2], pieces[:-1, 2:])
        assert boxes[wire.source].distance(shapely.Point(pieces[0, :2])) < 0.01
        assert boxes[wire.target].distance(shapely.Point(pieces[-1, 2:])) < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_random_edits(user, seed):
    rng = random.Random(seed)
    document = user.open(netwright.load(Decoder(16, None).build(2).SerializeToString()))
    browser = user.tab.browser
    browser.change(flat=seed % 3 != 0, horizontal=seed % 2 == 1)
    user.settle()
    browser.open_all(True)
    user.settle()
    for _ in range(30):
        with contextlib.suppress(netwright.Error):
            random_edit(document, rng)
        user.settle()
        assert_true_to_the_model(browser)


def test_a_replacement_stays_inside_its_closed_group_which_counts_it(user):
    document = user.open(netwright.load(Decoder(16, None).build(12).SerializeToString()))
    before = user.diagram.contents.faces[user.titles().index("layers ×12")].note
    gates = [node for node in document.graph.nodes if node.op_type == "Sigmoid"]
    document.replace_chains([[gate, gate.outputs[0].uses[0]] for gate in gates], "Relu", [(0, 0)])
    user.settle()
    assert "Relu" not in user.titles()
    assert (before, user.diagram.contents.faces[user.titles().index("layers ×12")].note) == ("624 nodes", "612 nodes")


@pytest.mark.parametrize("flat", [False, True])
def test_deleting_everything_leaves_an_empty_picture_and_undo_brings_it_back(user, flat):
    user.open(netwright.load(Decoder(16, None).build(2).SerializeToString()))
    user.tab.browser.change(flat=flat)
    user.settle()
    user.press("F6", "Ctrl+A", "Del")
    assert (len(user.document.graph.nodes), user.messages) == (0, [])
    assert "MatMul" not in user.titles()
    user.press("Ctrl+Z")
    assert_true_to_the_model(user.tab.browser)


def test_a_new_node_is_brought_into_view_even_if_its_picture_is_late(user, monkeypatch):
    monkeypatch.setattr(following, "_QUICK_TO_GATHER", 0)
    monkeypatch.setattr(Task, "hurry", lambda *_: None)
    user.open(netwright.load(Decoder(16, None).build(2).SerializeToString()))
    user.tab.browser.change(flat=True)
    user.settle()
    far = user.node("Softmax", -1)
    assert not user.canvas.rect().contains(user.where(far))
    user.canvas.select([far])
    user.canvas.setFocus()
    assert user.canvas.rect().contains(user.where(user.add("Relu")))


def test_groups_are_worked_out_again_when_most_nodes_come_back(user):
    document = netwright.load(Decoder(16, None).build(6).SerializeToString())
    document.remove([node for node in document.graph.nodes if "layers.0/" not in node.name])
    user.open(document)
    user.tab.browser.change(flat=False)
    user.settle()
    user.press("Ctrl+Z")
    assert "layers ×6" in user.titles()
