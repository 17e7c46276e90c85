"""Graphs to lay out, and the judges of their drawings."""

import random

import numpy as np
import shapely

from netwright.layout import Wire, layered_layout, wiring_graph

BOX = (80.0, 26.0)
FRAME = (140.0, 24.0)


def wires_of(*pairs):
    """A wire for each (source, target), where every box has one output."""
    return [Wire(source, target, source, 0, port) for port, (source, target) in enumerate(pairs)]


def lay_out(count, wires, **options):
    return layered_layout(wiring_graph([BOX] * count, wires), **options)


def random_graph(seed, *, nested=False, cyclic=False):
    """Sizes, wires and parents. Boxes have up to three outputs, and frames need not be acyclic among siblings."""
    rng = random.Random(seed)
    count = rng.randint(1, 45)
    sizes = [(rng.uniform(50, 220), 26.0 + 16 * rng.randrange(4)) for _ in range(count)]
    reach = rng.choice([2, 6, count])
    wires = []
    for target in range(count):
        for port in range(rng.choice([0, 1, 1, 1, 2, 2, 4])):
            last = count if cyclic and rng.random() < 0.2 else target
            if last:
                source, output = rng.randrange(max(0, target - reach), last), rng.choice([0, 0, 0, 1, 2])
                wires.append(Wire(source, target, 7 * source + output, output, port))
    if not nested:
        return sizes, wires, None
    frames = range(count, count + rng.randint(1, 7))
    parents = [rng.choice([-1, *frames]) for _ in range(count)]
    if seed % 2:
        parents.sort()
    parents += [rng.choice([-1, *range(count, frame)]) for frame in frames]
    return sizes + [(rng.uniform(60, 400), 24.0) for _ in frames], wires, parents


def centres(geometry):
    return (geometry.boxes[:, 0] + geometry.boxes[:, 2]) / 2


def curves(geometry):
    return shapely.linestrings(geometry.sample(np.arange(len(geometry.segments)), 12))


def meeting_nets(geometry):
    """What each two segments of different nets have in common, where they have anything."""
    lines = curves(geometry)
    a, b = shapely.STRtree(lines).query(lines, "intersects")
    different = geometry.segment_net[a] < geometry.segment_net[b]
    return shapely.intersection(lines[a[different]], lines[b[different]])


def crossings(geometry):
    return len(meeting_nets(geometry))


def ancestors(box, parents):
    found = set()
    while (box := parents[box]) >= 0:
        found.add(box)
    return found


def assert_sound(geometry, sizes, wires, parents=None):
    """Hold a drawing to everything that the layout promises."""
    parents = parents or [-1] * len(sizes)
    assert np.isfinite(geometry.segments).all()
    _assert_boxes_fit(geometry, sizes, parents)
    _assert_routes_connect(geometry, wires)
    if wires:
        assert shapely.length(meeting_nets(geometry)).max(initial=0) < 1e-6, "two values share a stretch"
        _assert_wires_keep_out(geometry, wires, parents)


def _cores(geometry):
    return shapely.box(*(geometry.boxes + np.array([0.01, 0.01, -0.01, -0.01])).T)


def _assert_boxes_fit(geometry, sizes, parents):
    for box, (left, top, right, bottom) in enumerate(geometry.boxes):
        if box in parents:
            assert right - left >= sizes[box][0] - 1e-6
        else:
            np.testing.assert_allclose((right - left, bottom - top), sizes[box])
        if (frame := parents[box]) >= 0:
            outer = geometry.boxes[frame]
            assert min(left - outer[0], top - outer[1] - sizes[frame][1], outer[2] - right, outer[3] - bottom) >= 8
    cores = _cores(geometry)
    for a, b in shapely.STRtree(cores).query(cores, "intersects").T:
        assert a == b or a in ancestors(b, parents) or b in ancestors(a, parents), "two boxes overlap"


def _assert_routes_connect(geometry, wires):
    sides = [1, 0, 3, 2] if geometry.horizontal else [0, 1, 2, 3]
    boxes, segments = geometry.boxes[:, sides], geometry.segments[:, sides]
    used = set()
    for number, wire in enumerate(wires):
        route = geometry.route(number)
        used.update(route)
        assert set(geometry.segment_net[route]) == {wire.net}
        np.testing.assert_allclose(segments[route[1:], :2], segments[route[:-1], 2:], atol=1e-6)
        for (x, y), box, edge in (segments[route[0], :2], wire.source, 3), (segments[route[-1], 2:], wire.target, 1):
            assert boxes[box, 0] < x < boxes[box, 2]
            assert abs(y - boxes[box, edge]) < 1e-6
        assert segments[route[-1], 1] < segments[route[-1], 3], "the arrowhead points against the flow"
    assert len(used) == len(segments)
    assert len({tuple(end) for end in segments[geometry.wire_end, 2:]}) == len(wires)
    assert not set(geometry.wire_end) & set(geometry.segment_parent)


def _assert_wires_keep_out(geometry, wires, parents):
    visited = {wire.net: set() for wire in wires}
    for wire in wires:
        visited[wire.net] |= ancestors(wire.source, parents) | ancestors(wire.target, parents)
    for segment, box in shapely.STRtree(_cores(geometry)).query(curves(geometry), "intersects").T:
        assert box in visited[geometry.segment_net[segment]], "a wire runs through a box"
