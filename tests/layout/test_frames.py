from itertools import pairwise

import numpy as np
import shapely

from netwright.layout import LayoutCache, layered_layout, plans, wiring_graph
from tests.layout.drawings import BOX, FRAME, assert_sound, centres, curves, wires_of


def stack(blocks, opened):
    """A mask (box 0) and an input (box 1) into residual blocks in a row. Returns the graph and each frame's boxes."""
    sizes, parents, pairs, frames, last = [BOX, BOX], [-1, -1], [], {}, 1
    for block in range(blocks):
        first = len(sizes)
        if block in opened:
            a, b, c, d = frames[first] = list(range(first + 1, first + 5))
            sizes += [FRAME] + [BOX] * 4
            parents += [-1] + [first] * 4
            pairs += [(last, a), (a, b), (0, b), (b, c), (0, c), (c, d), (last, d)]
        else:
            sizes.append((160.0, 44.0))
            parents.append(-1)
            pairs += [(last, first), (0, first)]
        last = len(sizes) - 1
    wires = [wire._replace(target_port=int(wire.source == 0)) for wire in wires_of(*pairs)]
    return (sizes, wires, parents), frames


def insides(graph, frames):
    boxes = layered_layout(wiring_graph(*graph)).boxes
    return [boxes[children] - np.tile(boxes[frame, :2], 2) for frame, children in frames.items()]


def count_plans(monkeypatch):
    drawn = []
    draw = plans.draw_siblings
    monkeypatch.setattr(plans, "draw_siblings", lambda *arguments: drawn.append(1) or draw(*arguments))
    return drawn


def test_identical_blocks_look_identical_whatever_else_is_open():
    first, *others = insides(*stack(6, {1})) + insides(*stack(6, {1, 2, 4}))
    for other in others:
        np.testing.assert_allclose(other, first)


def test_the_main_chain_runs_straight_through_frames():
    graph, _ = stack(6, {1, 2, 4})
    geometry = layered_layout(wiring_graph(*graph))
    assert_sound(geometry, *graph)
    chain = [box for box in range(2, len(graph[0])) if box not in graph[2]]
    assert len(set(centres(geometry)[chain])) == 1


def test_a_value_enters_a_frame_once():
    graph, frames = stack(3, {1})
    geometry = layered_layout(wiring_graph(*graph))
    border = shapely.box(*geometry.boxes[next(iter(frames))]).boundary
    mask = shapely.union_all(curves(geometry)[geometry.segment_net == 0])
    assert mask.intersection(border).geom_type == "Point"


def test_opening_a_group_lays_out_only_what_is_new(monkeypatch):
    drawn, cache = count_plans(monkeypatch), LayoutCache()
    layered_layout(wiring_graph(*stack(9, {1, 2, 3})[0]), cache=cache)
    assert len(drawn) == 2  # one block, and the top
    layered_layout(wiring_graph(*stack(9, {1, 2, 3, 6})[0]), cache=cache)
    assert len(drawn) == 3


def test_the_cache_forgets_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(plans, "CACHED_ITEMS", 25)
    drawn, cache = count_plans(monkeypatch), LayoutCache()
    for count, expected in (10, 1), (11, 2), (10, 2), (12, 3), (10, 3), (11, 4):
        layered_layout(wiring_graph([BOX] * count, []), cache=cache)
        assert len(drawn) == expected


def test_frames_nest_deeper_than_python_recurses():
    depth = 1100
    parents = [-1, depth + 1, -1, *range(2, depth + 1)]
    geometry = layered_layout(wiring_graph([BOX, BOX] + [FRAME] * depth, wires_of((0, 1)), parents))
    for outer, inner in pairwise(geometry.boxes[[*range(2, depth + 2), 1]]):
        assert (outer[:2] < inner[:2]).all()
        assert (inner[2:] < outer[2:]).all()
    assert len(geometry.route(0)) == 1
