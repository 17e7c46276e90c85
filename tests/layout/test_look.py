"""What makes a drawing readable, beyond being sound."""

import json
from itertools import pairwise

import numpy as np
import pytest

from netwright.layout import Wire, layered_layout, wiring_graph
from tests.benchmarks.score_layout import score
from tests.layout.drawings import BOX, assert_sound, centres, crossings, lay_out, wires_of


def decoder(layers):
    """A count and wires: residual attention layers with a cache input and output each, all fed by three masks."""
    pairs, hidden, count = [], 0, 4
    for _ in range(layers):
        norm, query, key, past, cached, present, scores, masked, mixed, added = range(count, count + 10)
        pairs += [(hidden, norm), (norm, query), (norm, key), (1, query), (2, key), (past, cached), (key, cached)]
        pairs += [(cached, present), (query, scores), (cached, scores), (scores, masked), (3, masked)]
        pairs += [(masked, mixed), (norm, mixed), (hidden, added), (mixed, added)]
        hidden, count = added, count + 10
    return count, wires_of(*pairs)


def test_a_main_chain_is_straight_with_residuals_beside_it():
    wires = wires_of(*pairwise(range(31)), *pairwise(range(0, 31, 3)))
    geometry = lay_out(31, wires)
    assert len(set(centres(geometry))) == 1
    assert all(len(geometry.route(wire)) == 1 for wire in range(30))
    assert crossings(geometry) == 0
    assert geometry.bounds()[2] < 1.5 * BOX[0]


def test_a_long_straight_run_is_one_segment():
    geometry = lay_out(200, wires_of(*pairwise(range(200)), (0, 199)))
    assert len(geometry.route(199)) == 3


def test_the_uses_of_a_value_share_a_trunk():
    geometry = lay_out(41, wires_of(*pairwise(range(41)), *[(0, user) for user in range(2, 41)]))
    own = geometry.segments[geometry.segment_net == 0]
    upright = own[own[:, 0] == own[:, 2]]
    assert (upright[:, 3] - upright[:, 1]).sum() < geometry.bounds()[3]
    assert crossings(geometry) == 0


def test_inputs_sit_by_their_first_use_and_outputs_by_their_producer():
    geometry = lay_out(103, wires_of(*pairwise(range(100)), (100, 101), (101, 80), (10, 102)))
    top = geometry.boxes[:, 1]
    assert (top[100], top[101], top[102]) == (top[78], top[79], top[11])


def test_ports_decide_left_and_right_when_crossings_do_not():
    ports = [2, 0, 3, 1]
    geometry = lay_out(5, [Wire(source, 4, source, 0, port) for source, port in enumerate(ports)])
    assert np.argsort(centres(geometry)[:4]).tolist() == np.argsort(ports).tolist()
    geometry = lay_out(5, [Wire(0, target, target, port, 0) for target, port in enumerate(ports, 1)])
    assert np.argsort(centres(geometry)[1:]).tolist() == np.argsort(ports).tolist()


@pytest.mark.parametrize("inward", [False, True])
def test_a_tree_has_no_crossings(inward):
    rng = np.random.default_rng(0)
    pairs = [(int(rng.integers(child)), child) for child in range(1, 120)]
    assert crossings(lay_out(120, wires_of(*[pair[::-1] if inward else pair for pair in pairs]))) == 0


def test_a_deep_model_does_not_drift_sideways():
    assert lay_out(*decoder(600)).bounds()[2] < 10 * BOX[0]  # under 2 a layer


def test_the_scorer_finds_no_fault_in_a_decoder(tmp_path):
    count, wires = decoder(16)
    geometry = lay_out(count, wires)
    assert_sound(geometry, [BOX] * count, wires)
    nodes = [{"x": x, "y": y, "width": right - x, "height": bottom - y} for x, y, right, bottom in geometry.boxes]
    edges = [
        {"value": wire.net, "points": geometry.sample(np.array(geometry.route(number)), 8).reshape(-1, 2).tolist()}
        for number, wire in enumerate(wires)
    ]
    path = tmp_path / "decoder.json"
    path.write_text(json.dumps({"nodes": nodes, "edges": edges}))
    scores = score(path)
    assert (scores["overlaps"], scores["through"], scores["merged"]) == (0, 0, 0)


def test_a_wire_that_travels_far_sideways_gets_a_taller_gap():
    near, far = (lay_out(users + 1, wires_of(*[(0, user + 1) for user in range(users)])) for users in (2, 60))
    assert far.bounds()[3] > near.bounds()[3] + 50


def test_a_few_components_stand_side_by_side_and_many_fill_a_page():
    few = lay_out(6, wires_of((0, 1), (2, 3), (4, 5)))
    assert set(few.boxes[::2, 1]) == {0}
    _, _, width, height = lay_out(3000, []).bounds()
    assert 1 < width / height < 3


def test_horizontal_is_the_same_graph_flowing_rightward():
    geometry = layered_layout(wiring_graph([BOX, (120, 58)], wires_of((0, 1))), horizontal=True)
    assert geometry.boxes.tolist() == [[0, 16, 80, 42], [170, 0, 290, 58]]
    assert geometry.segments.tolist() == [[80, 29, 170, 29]]
