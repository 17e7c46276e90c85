import dataclasses

import numpy as np
import pytest

from netwright.layout import LayoutCache, layered_layout, wiring_graph
from tests.layout.drawings import assert_sound, random_graph


@pytest.mark.parametrize("horizontal", [False, True], ids=["down", "across"])
@pytest.mark.parametrize("cyclic", [False, True], ids=["acyclic", "cyclic"])
@pytest.mark.parametrize("nested", [False, True], ids=["flat", "nested"])
def test_random_graphs_are_drawn_soundly(nested, cyclic, horizontal):
    for seed in range(30):
        graph = random_graph(seed, nested=nested, cyclic=cyclic)
        assert_sound(layered_layout(wiring_graph(*graph), horizontal=horizontal), *graph)


def test_the_result_is_the_same_every_time_with_or_without_a_cache():
    cache = LayoutCache()
    for seed in range(20):
        for horizontal in False, True:
            first, *others = (
                layered_layout(
                    wiring_graph(*random_graph(seed, nested=True, cyclic=True)), horizontal=horizontal, cache=used
                )
                for used in (None, cache, cache)
            )
            for other in others:
                np.testing.assert_equal(dataclasses.asdict(other), dataclasses.asdict(first))


def test_wires_of_an_acyclic_graph_run_downward_whatever_the_order_of_its_boxes():
    for seed in range(20):
        sizes, wires, _ = random_graph(seed)
        moved = np.random.default_rng(seed).permutation(len(sizes)).tolist()
        wires = [wire._replace(source=moved[wire.source], target=moved[wire.target]) for wire in wires]
        segments = layered_layout(wiring_graph(sizes, wires)).segments
        assert (segments[:, 1] < segments[:, 3]).all()
