from itertools import pairwise

import numpy as np
import pytest

from netwright.layout import LayoutCache, layered_layout, wiring_graph
from tests.layout.drawings import BOX, assert_sound, lay_out, wires_of

SMALL = {
    "alone": (1, []),
    "self-loop": (1, [(0, 0)]),
    "two self-loops": (2, [(0, 1), (1, 1), (1, 1)]),
    "ring": (4, [(0, 1), (1, 2), (2, 3), (3, 0)]),
    "parallel": (2, [(0, 1), (0, 1), (0, 1)]),
}
LARGE = {
    "fan out": lambda n: [(0, box) for box in range(1, n)],
    "fan in": lambda n: [(box, n - 1) for box in range(n - 1)],
    "nested skips": lambda n: [*pairwise(range(n)), *[(box, n - 1 - box) for box in range(n // 2 - 1)]],
    "queued skips": lambda n: [*pairwise(range(n)), *[(box, box + n // 2) for box in range(n // 2)]],
    "one value all along": lambda n: [*pairwise(range(n)), *[(0, box) for box in range(2, n)]],
    "long ring": lambda n: [*pairwise(range(n)), (n - 1, 0)],
}


def test_the_empty_graph_has_an_empty_geometry():
    geometry = lay_out(0, [])
    assert geometry.bounds() == (0, 0, 0, 0)
    assert geometry.boxes.shape == geometry.segments.shape == (0, 4)
    assert geometry.sample(geometry.wire_end, 4).shape == (0, 5, 2)


@pytest.mark.parametrize("horizontal", [False, True])
@pytest.mark.parametrize("name", SMALL)
def test_odd_graphs_are_drawn_soundly(name, horizontal):
    count, pairs = SMALL[name]
    assert_sound(lay_out(count, wires_of(*pairs), horizontal=horizontal), [BOX] * count, wires_of(*pairs))


@pytest.mark.parametrize("name", LARGE)
def test_extreme_shapes_are_sound_and_take_few_segments(name):
    wires = wires_of(*LARGE[name](240))
    assert_sound(lay_out(240, wires), [BOX] * 240, wires)
    wires = wires_of(*LARGE[name](3000))
    assert len(lay_out(3000, wires).segments) < 4 * len(wires)


@pytest.mark.parametrize("horizontal", [False, True])
def test_samples_lie_on_the_cubic(horizontal):
    geometry = lay_out(3, wires_of((0, 1), (0, 2)), horizontal=horizontal)
    t = np.linspace(0, 1, 8)[:, None]
    for (x0, y0, x1, y1), points in zip(geometry.segments, geometry.sample(np.arange(2), 7), strict=True):
        xm, ym = (x0 + x1) / 2, (y0 + y1) / 2
        a, b, c, d = np.array([(x0, y0), *([(xm, y0), (xm, y1)] if horizontal else [(x0, ym), (x1, ym)]), (x1, y1)])
        np.testing.assert_allclose(points, (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)


def test_progress_rises_steadily_and_can_cancel():
    graph = wiring_graph([BOX] * 3000, wires_of(*LARGE["queued skips"](3000)))
    reports = []
    expected = layered_layout(graph, progress=reports.append)
    steps = np.diff([0, *reports, 1])
    assert steps.min() > -1e-9
    assert steps.max() < 0.1

    def cancel(done):
        if done > 0.5:
            raise InterruptedError

    cache = LayoutCache()
    with pytest.raises(InterruptedError):
        layered_layout(graph, cache=cache, progress=cancel)
    np.testing.assert_equal(layered_layout(graph, cache=cache).segments, expected.segments)
