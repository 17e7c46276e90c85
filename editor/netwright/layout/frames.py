"""Lay out each frame by itself, from the innermost outward, and put the results together."""

from __future__ import annotations

from collections.abc import Sequence

import networkx as nx
import numpy as np

from netwright.layout.geometry import Geometry, join_straight_runs
from netwright.layout.nesting import TOP, Frame, nest, split_wires
from netwright.layout.parts import Shape
from netwright.layout.plans import LayoutCache, Plan, plan_frame
from netwright.progress import Progress, ignore_progress, portion, share_of


def layered_layout(
    graph: nx.DiGraph[int],
    *,
    horizontal: bool = False,
    cache: LayoutCache | None = None,
    progress: Progress = ignore_progress,
) -> Geometry:
    """Draw a `wiring_graph` from top to bottom, or from left to right. The same graph gives the same geometry.

    No boxes overlap, no wire runs through a box, and no two nets share a stretch.
    """
    sizes: Sequence[tuple[float, float]] = graph.graph["sizes"]
    parents: Sequence[int] = graph.graph["parents"]
    if parents is None:
        parents = [TOP] * len(sizes)
    cache = cache or LayoutCache()
    frames = nest(parents, portion(progress, 0.0, 0.01))
    last_stretches = split_wires(graph.graph["wires"], parents, frames, portion(progress, 0.01, 0.05))

    plain = {(w, h): Shape(h / 2, h / 2, w) if horizontal else Shape(w / 2, w / 2, h) for w, h in set(sizes)}
    plans: dict[int, Plan] = {}
    done = 0
    for index, frame in reversed(frames.items()):
        share = share_of(progress, done, len(frame.children), len(sizes), 0.05, 0.95)
        done += len(frame.children)
        shapes = tuple([plans[box].shape if box in plans else plain[sizes[box]] for box in frame.children])
        structure = shapes, tuple(frame.wires), None if index == TOP else sizes[index], horizontal
        if (plan := cache.recall(structure)) is None:
            plan = plan_frame(structure, graph if len(frames) == 1 else _sibling_graph(frame), share)
            cache.remember(structure, plan)
        plans[index] = plan
    return join_straight_runs(_assemble(frames, plans, last_stretches, horizontal, portion(progress, 0.95, 1.0)))


def _sibling_graph(frame: Frame) -> nx.DiGraph[int]:
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(frame.children)))
    graph.add_edges_from(wire[:2] for wire in frame.wires)
    return graph


def _assemble(
    frames: dict[int, Frame],
    plans: dict[int, Plan],
    last_stretches: list[tuple[int, int]],
    horizontal: bool,
    progress: Progress,
) -> Geometry:
    """Move each frame's plan to its place, and join the stretches of each net across the borders."""
    ends: dict[int, list[int]] = {}
    count = 0
    for index in frames:
        ends[index] = (plans[index].wire_end + count).tolist()
        count += len(plans[index].segments)

    boxes = np.empty((sum(len(frame.children) for frame in frames.values()), 4))
    axes = np.empty(len(boxes))
    segments, nets, parents = [], [], []
    count = 0
    for done, (index, frame) in enumerate(frames.items()):
        progress(done / len(frames))
        plan = plans[index]
        x, y = (plan.shape.left, 0.0) if index == TOP else (axes[index], boxes[index, 1])
        shift, children = np.array([x, y, x, y]), np.array(frame.children, dtype=np.int64)
        boxes[children], axes[children] = plan.boxes + shift, plan.axes + x
        feeds = np.full(len(frame.nets), -1)
        for net, (other, wire) in frame.feeds.items():
            feeds[frame.nets[net]] = ends[other][wire]
        segments.append(plan.segments + shift)
        nets.append(np.array(list(frame.nets), dtype=np.int64)[plan.segment_net])
        parents.append(np.where(plan.segment_parent < 0, feeds[plan.segment_net], plan.segment_parent + count))
        count += len(plan.segments)

    sides = [1, 0, 3, 2] if horizontal else [0, 1, 2, 3]
    return Geometry(
        boxes.take(sides, axis=1),
        np.concatenate(segments).take(sides, axis=1),
        np.concatenate(nets),
        np.concatenate(parents),
        np.array([ends[index][wire] for index, wire in last_stretches], dtype=np.int64),
        horizontal,
    )
