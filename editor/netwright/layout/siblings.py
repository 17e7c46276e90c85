"""Draw the children of one frame: split them into acyclic parts, run the stages on each, and pack the results."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt

import networkx as nx

from netwright.layout.layers import Layers
from netwright.layout.ordering import order_columns
from netwright.layout.pacing import paced
from netwright.layout.parts import BOX_GAP, LANE_GAP, POINT, Connection, Drawing, Part, Shape
from netwright.layout.placement import place_elements
from netwright.layout.ranking import rank_boxes
from netwright.layout.routing import route_wires
from netwright.progress import Progress, portion

OUTSIDE = -1
"""The source of a wire that enters the frame, or the target of one that leaves. Its port numbers the crossing."""

TURN = Shape(LANE_GAP * 1.5, LANE_GAP * 1.5, 0.0)
PART_GAP = 2 * BOX_GAP
LEAST_SHELF = 1600.0
"""Parts stay side by side up to about the width of a screen."""


def draw_siblings(
    graph: nx.DiGraph[int], shapes: Sequence[Shape], wires: Sequence[Connection], rank_gap: float, progress: Progress
) -> Drawing:
    """Draw boxes and wires, where `graph` has an edge for each wire, and the node `OUTSIDE` if any wire names it.

    Wires from outside start at y = 0, and wires to the outside end at the drawing's height.
    """
    components = sorted(sorted(component) for component in nx.weakly_connected_components(graph))
    home = {box: number for number, boxes in enumerate(paced(components, progress, 0.0, 0.01)) for box in boxes}
    wires_of: list[list[int]] = [[] for _ in components]
    for number, wire in enumerate(paced(wires, progress, 0.01, 0.02)):
        wires_of[home[wire[0]]].append(number)
    if any(source > target != OUTSIDE for source, target, _, _, _ in wires):
        inner = nx.restricted_view(graph, [OUTSIDE], []) if OUTSIDE in graph else graph
        finished = {box: number for number, box in enumerate(nx.dfs_postorder_nodes(inner))}
        for boxes in components:
            boxes.sort(key=lambda box: -finished.get(box, len(finished)))

    known: dict[Part, Drawing] = {}
    pieces = []
    done = 0
    for boxes, numbers in zip(components, wires_of, strict=True):
        share = portion(progress, 0.02 + 0.96 * done / len(home), 0.02 + 0.96 * (done + len(boxes)) / len(home))
        done += len(boxes)
        piece = _Piece([box for box in boxes if box != OUTSIDE], numbers, shapes, wires, portion(share, 0.0, 0.05))
        if (drawing := known.get(piece.part)) is None:
            drawing = known[piece.part] = _draw_part(piece.part, rank_gap, portion(share, 0.05, 1.0))
        pieces.append((piece, drawing))
        share(1.0)

    whole = Drawing([0.0] * len(shapes), [0.0] * len(shapes), [0] * len(wires))
    corners = _shelve([drawing for _, drawing in pieces], OUTSIDE in graph)
    for (piece, drawing), (left, top) in zip(paced(pieces, progress, 0.98, 1.0), corners, strict=True):
        dx = left + pieces[0][1].left - drawing.left  # the first part's spine is the axis of the whole
        piece.copy_into(whole, drawing, dx, top)
        whole.left = min(whole.left, drawing.left + dx)
        whole.right = max(whole.right, drawing.right + dx)
        whole.height = max(whole.height, drawing.height + top)
    return whole


def _draw_part(part: Part, rank_gap: float, progress: Progress) -> Drawing:
    layers = Layers(part, rank_boxes(part, portion(progress, 0.0, 0.1)), portion(progress, 0.1, 0.2))
    place = order_columns(layers, portion(progress, 0.2, 0.6))
    x = place_elements(layers, place, portion(progress, 0.6, 0.8))
    return route_wires(part, layers, x, rank_gap, portion(progress, 0.8, 1.0))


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


class _Piece:
    """One component as a `Part`, and the way back from the part's numbers to the frame's.

    A wire that runs backward becomes three that do not: from its source down to a turn, from a second turn down to
    the first, and from that second turn down to its target. The middle one is then drawn in reverse.
    """

    def __init__(
        self,
        boxes: list[int],
        numbers: list[int],
        shapes: Sequence[Shape],
        wires: Sequence[Connection],
        progress: Progress,
    ) -> None:
        self.boxes, self.numbers = boxes, numbers
        own = [wires[number] for number in numbers]
        position = {box: at for at, box in enumerate(boxes)}
        entries = len({wire[3] for wire in own if wire[0] == OUTSIDE})
        exits = sum(wire[1] == OUTSIDE for wire in own)
        turns = sum(position.get(wire[0], -1) >= position.get(wire[1], len(boxes)) for wire in own)
        self.first_box = first_box = entries + turns
        first_turn = first_box + len(boxes)

        nets: dict[int, int] = {}
        local: list[Connection] = []
        self.backward: list[int] = []
        for source, target, net, source_port, target_port in paced(own, progress):
            upper = source_port if source == OUTSIDE else first_box + position[source]
            lower = first_turn + turns + target_port if target == OUTSIDE else first_box + position[target]
            if upper >= lower:
                lower, target_port = first_turn + len(self.backward), 0
                self.backward.append(len(local))
            local.append((upper, lower, nets.setdefault(net, len(nets)), source_port, target_port))
        self.nets = list(nets)
        for turn, wire in enumerate(self.backward):
            _, target, net, _, target_port = own[wire]
            local.append((entries + turn, first_turn + turn, len(self.nets), 1, 1))
            local.append((entries + turn, first_box + position[target], len(self.nets) + 1, 0, target_port))
            self.nets += [net, net]
        ends = [POINT] * entries + [TURN] * turns, [TURN] * turns + [POINT] * exits
        self.part = Part((*ends[0], *[shapes[box] for box in boxes], *ends[1]), tuple(local), entries, exits)

    def copy_into(self, whole: Drawing, drawing: Drawing, dx: float, dy: float) -> None:
        """Add the drawing of this piece's part to that of the frame, moved by (dx, dy)."""
        for at, box in enumerate(self.boxes, self.first_box):
            whole.x[box], whole.y[box] = drawing.x[at] + dx, drawing.y[at] + dy
        first = len(whole.segments)
        if dx or dy:
            whole.segments += [(x0 + dx, y0 + dy, x1 + dx, y1 + dy) for x0, y0, x1, y1 in drawing.segments]
        else:
            whole.segments += drawing.segments
        whole.segment_net += [self.nets[net] for net in drawing.segment_net]
        whole.segment_parent += [parent + first if parent >= 0 else -1 for parent in drawing.segment_parent]
        for number, end in zip(self.numbers, drawing.wire_end, strict=False):
            whole.wire_end[number] = end + first
        for turn, wire in enumerate(self.backward):
            rising = len(self.numbers) + 2 * turn
            whole.wire_end[self.numbers[wire]] = drawing.wire_end[rising + 1] + first
            _close_loop(whole, *(drawing.wire_end[stretch] + first for stretch in (wire, rising, rising + 1)))


def _close_loop(drawing: Drawing, leaving: int, rising: int, arriving: int) -> None:
    """Join the three stretches of a backward wire, each given by its last segment, into one route."""
    segments, parent, net = drawing.segments, drawing.segment_parent, drawing.segment_net[leaving]
    previous = drawing.draw((*segments[leaving][2:], *segments[rising][2:]), net, leaving)
    while rising >= 0:
        x0, y0, x1, y1 = segments[rising]
        segments[rising] = x1, y1, x0, y0
        above, parent[rising] = parent[rising], previous
        previous, rising = rising, above
    while parent[arriving] >= 0:
        arriving = parent[arriving]
    parent[arriving] = drawing.draw((*segments[previous][2:], *segments[arriving][:2]), net, previous)
