"""Turn a connected set of siblings into an acyclic `Part`, and its drawing back into theirs."""

from collections.abc import Sequence

from netwright.layout.parts import LANE_GAP, OUTSIDE, POINT, Connection, Drawing, Part, Shape
from netwright.progress import Progress, paced

TURN = Shape(LANE_GAP * 1.5, LANE_GAP * 1.5, 0.0)


class Piece:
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
        position = {box: at for at, box in enumerate(paced(boxes, progress, 0.0, 0.1))}
        entries = len({wire[3] for wire in own if wire[0] == OUTSIDE})
        exits = sum(wire[1] == OUTSIDE for wire in own)
        turns = sum(
            position.get(wire[0], -1) >= position.get(wire[1], len(boxes)) for wire in paced(own, progress, 0.1, 0.3)
        )
        self.first_box = first_box = entries + turns
        first_turn = first_box + len(boxes)

        nets: dict[int, int] = {}
        local: list[Connection] = []
        self.backward: list[int] = []
        for source, target, net, source_port, target_port in paced(own, progress, 0.3, 1.0):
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

    def copy_into(self, whole: Drawing, drawing: Drawing, dx: float, dy: float, progress: Progress) -> None:
        """Add the drawing of this piece's part to that of the frame, moved by (dx, dy)."""
        for at, box in enumerate(paced(self.boxes, progress, 0.0, 0.3), self.first_box):
            whole.x[box], whole.y[box] = drawing.x[at] + dx, drawing.y[at] + dy
        first = len(whole.segments)
        if dx or dy:
            segments = paced(drawing.segments, progress, 0.3, 0.5)
            whole.segments += [(x0 + dx, y0 + dy, x1 + dx, y1 + dy) for x0, y0, x1, y1 in segments]
        else:
            whole.segments += drawing.segments
        whole.segment_net += [self.nets[net] for net in paced(drawing.segment_net, progress, 0.5, 0.6)]
        parents = paced(drawing.segment_parent, progress, 0.6, 0.7)
        whole.segment_parent += [parent + first if parent >= 0 else -1 for parent in parents]
        for number, end in zip(paced(self.numbers, progress, 0.7, 1.0), drawing.wire_end, strict=False):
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
