"""Stage 2: make every connection span one gap between ranks, with no dummy node for each rank that it passes."""

from netwright.layout.parts import POINT, Connection, Part
from netwright.progress import Progress, paced, portion

LONG_LANE = 48
"""A lane of so many ranks ends at its next branch and a new one carries on, free to take a better side."""


class Layers:
    """A ranked part as elements, links and columns.

    An *element* is a box or, numbered after the boxes, a *lane*: an upright line that carries a net past ranks, and
    from which its uses branch off. A *link* joins two elements across one gap. Link i is the end of wire i, and the
    links after those lead into lanes. A *column* is a run of elements with no fork or join between them, which is
    ordered as one.
    """

    def __init__(self, part: Part, rank: list[int], progress: Progress) -> None:
        self.boxes = len(rank)
        self.ranks = max(rank) + 1
        self.shapes = list(part.shapes)
        self.has_frames = any(shape.inlets or shape.outlets for shape in part.shapes)
        self.top = rank.copy()
        self.bottom = rank.copy()
        self.links: list[Connection] = list(part.wires)
        self.entering: list[list[int]] = [[] for _ in paced(rank, progress, 0.0, 0.05)]
        """The links into each element."""
        self.starting = self.per_rank()
        """The elements whose top is in each rank, boxes first."""
        self._add_lanes(portion(progress, 0.05, 0.4))

        self.column = [0] * len(self.top)
        self.column_top: list[int] = []
        self.column_bottom: list[int] = []
        self.joints = self.per_rank()
        """The links between different columns, in the gap above each rank."""
        self.column_tops, self.column_bottoms = self.per_rank(), self.per_rank()
        """The columns that start in each rank, and those that end there."""
        self._form_columns(portion(progress, 0.4, 1.0))

    def per_rank(self) -> list[list[int]]:
        """An empty list for each rank, and one more that serves as both the rank after the last and rank -1."""
        return [[] for _ in range(self.ranks + 1)]

    def downward(self) -> list[int]:
        """Every element, after those that are linked into it."""
        return [element for elements in self.starting for element in elements]

    def add_lane(self, upper: int, source_port: int, net: int, bottom: int) -> int:
        """Carry a net on from the foot of `upper` down to the rank `bottom`. Returns the new element."""
        lane, top = len(self.top), self.bottom[upper] + 1
        self.top.append(top)
        self.bottom.append(bottom)
        self.shapes.append(POINT)
        self.starting[top].append(lane)
        self.entering.append([len(self.links)])
        self.links.append((upper, lane, net, source_port, 0))
        return lane

    def offsets(self, link: int) -> tuple[float, float]:
        """How far from their axes a link must leave and enter its elements: 0 unless they are frames."""
        upper, lower, _, source_port, target_port = self.links[link]
        outlets, inlets = self.shapes[upper].outlets, self.shapes[lower].inlets
        return outlets[source_port] if outlets else 0.0, inlets[target_port] if inlets else 0.0

    def _add_lanes(self, progress: Progress) -> None:
        top, bottom, links = self.top, self.bottom, self.links
        for box, rank in enumerate(paced(top, progress, 0.0, 0.2)):
            self.starting[rank].append(box)
        long = []
        for wire, (source, target, _, _, _) in enumerate(paced(links, progress, 0.2, 0.6)):
            self.entering[target].append(wire)
            if top[target] > top[source] + 1:
                long.append(wire)
        long.sort(key=lambda wire: top[links[wire][1]])
        lanes: dict[int, int] = {}
        for wire in paced(long, progress, 0.6, 1.0):
            source, target, net, source_port, target_port = links[wire]
            lane, needed = lanes.get(net, source), top[target] - 1
            if lane == source or top[lane] + LONG_LANE <= bottom[lane] < needed:
                lanes[net] = lane = self.add_lane(lane, source_port, net, needed)
            bottom[lane] = needed
            links[wire] = lane, target, net, 0, target_port

    def _form_columns(self, progress: Progress) -> None:
        top, bottom, links, column = self.top, self.bottom, self.links, self.column
        leaving_foot = [0] * len(top)
        for upper, lower, _, _, _ in paced(links, progress, 0.0, 0.2):
            leaving_foot[upper] += top[lower] > bottom[upper]
        for element in paced(self.downward(), progress, 0.2, 0.9):
            entering, rank = self.entering[element], top[element]
            if len(entering) == 1:
                upper = links[entering[0]][0]
                if leaving_foot[upper] == 1 and rank > bottom[upper]:
                    column[element] = column[upper]
                    self.column_bottom[column[upper]] = bottom[element]
                    continue
            column[element] = number = len(self.column_top)
            self.column_tops[rank].append(number)
            self.column_top.append(rank)
            self.column_bottom.append(bottom[element])
            self.joints[rank] += entering
        for number, rank in enumerate(paced(self.column_bottom, progress, 0.9, 1.0)):
            self.column_bottoms[rank].append(number)
