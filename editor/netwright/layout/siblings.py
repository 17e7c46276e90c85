"""Draw the children of one frame: split them into acyclic parts, run the stages on each, and pack the results."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt

import networkx as nx
from networkx.algorithms.components.weakly_connected import weakly_connected_components  # see slim_networkx

from netwright.layout.layers import Layers
from netwright.layout.ordering import order_columns
from netwright.layout.parts import BOX_GAP, OUTSIDE, Connection, Drawing, Part, Shape
from netwright.layout.pieces import Piece
from netwright.layout.placement import place_elements
from netwright.layout.ranking import rank_boxes
from netwright.layout.routing import route_wires
from netwright.progress import Progress, paced, portion, share_of

PART_GAP = 2 * BOX_GAP
LEAST_SHELF = 1600.0
"""Parts stay side by side up to about the width of a screen."""


def draw_siblings(
    graph: nx.DiGraph[int], shapes: Sequence[Shape], wires: Sequence[Connection], rank_gap: float, progress: Progress
) -> Drawing:
    """Draw boxes and wires, where `graph` has an edge for each wire, and the node `OUTSIDE` if any wire names it.

    Wires from outside start at y = 0, and wires to the outside end at the drawing's height.
    """
    components = sorted(sorted(component) for component in weakly_connected_components(graph))
    progress(0.0)
    home = {box: number for number, boxes in enumerate(paced(components, progress, 0.0, 0.01)) for box in boxes}
    wires_of: list[list[int]] = [[] for _ in components]
    for number, wire in enumerate(paced(wires, progress, 0.01, 0.02)):
        wires_of[home[wire[0]]].append(number)
    entered = {wire[1] for wire in wires}
    if not any(source > target != OUTSIDE and source in entered for source, target, _, _, _ in wires):
        early = {source for source, target, _, _, _ in wires if source > target != OUTSIDE}
        for boxes in components if early else ():
            boxes.sort(key=lambda box: box not in early)
    else:
        inner = nx.restricted_view(graph, [OUTSIDE], []) if OUTSIDE in graph else graph
        finished = {box: number for number, box in enumerate(nx.dfs_postorder_nodes(inner))}
        for boxes in components:
            boxes.sort(key=lambda box: -finished.get(box, len(finished)))

    known: dict[Part, Drawing] = {}
    pieces = []
    done = 0
    for boxes, numbers in zip(components, wires_of, strict=True):
        share = share_of(progress, done, len(boxes), len(home), 0.02, 0.98)
        done += len(boxes)
        piece = Piece([box for box in boxes if box != OUTSIDE], numbers, shapes, wires, portion(share, 0.0, 0.05))
        if (drawing := known.get(piece.part)) is None:
            drawing = known[piece.part] = _draw_part(piece.part, rank_gap, portion(share, 0.05, 1.0))
        pieces.append((piece, drawing))

    whole = Drawing([0.0] * len(shapes), [0.0] * len(shapes), [0] * len(wires))
    corners = _shelve([drawing for _, drawing in pieces], OUTSIDE in graph)
    for number, ((piece, drawing), (left, top)) in enumerate(zip(pieces, corners, strict=True)):
        share = share_of(progress, number, 1, len(pieces), 0.98, 1.0)
        dx = left + pieces[0][1].left - drawing.left  # the first part's spine is the axis of the whole
        piece.copy_into(whole, drawing, dx, top, share)
        whole.left = min(whole.left, drawing.left + dx)
        whole.right = max(whole.right, drawing.right + dx)
        whole.height = max(whole.height, drawing.height + top)
    return whole


def _draw_part(part: Part, rank_gap: float, progress: Progress) -> Drawing:
    layers = Layers(part, rank_boxes(part, portion(progress, 0.0, 0.1)), portion(progress, 0.1, 0.2))
    place = order_columns(layers, portion(progress, 0.2, 0.6))
    x = place_elements(layers, place, portion(progress, 0.6, 0.8))
    drawing = route_wires(part, layers, x, rank_gap, portion(progress, 0.8, 1.0))
    while vars(layers):  # freeing a large part's tables all at once would hold up the window's thread
        vars(layers).popitem()
    return drawing


def _shelve(drawings: list[Drawing], first_is_wired_out: bool) -> list[tuple[float, float]]:
    """The top left corner of each drawing, in rows. Nothing goes under one whose wires leave the frame."""
    area = sum((drawing.right - drawing.left + PART_GAP) * (drawing.height + PART_GAP) for drawing in drawings)
    shelf = max(LEAST_SHELF, 1.3 * sqrt(area))
    corners = []
    margin = left = top = bottom = 0.0
    for drawing in drawings:
        if left - margin > shelf:
            left, top = margin, bottom + PART_GAP
        corners.append((left, top))
        left += drawing.right - drawing.left + PART_GAP
        if first_is_wired_out and len(corners) == 1:
            margin = left
        else:
            bottom = max(bottom, top + drawing.height)
    return corners
