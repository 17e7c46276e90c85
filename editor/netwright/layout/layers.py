"""Stage 2: make every connection span one gap between ranks, with no dummy node for each rank that it passes."""

from netwright.layout.pacing import paced
from netwright.layout.parts import POINT, Part
from netwright.progress import Progress


class Layers:
    """A ranked part as elements, links and columns.

    An *element* is a box or, numbered after the boxes, a *lane*: the one upright line that carries a net past the
    ranks between its source and its last use. A *link* joins two elements across one gap. Link i is the end of
    wire i, and the links after those lead from a source into its lane. A *column* is a run of elements with no
    fork or join between them, which is ordered and placed as one.
    """

    def __init__(self, part: Part, rank: list[int], progress: Progress) -> None:
        self.boxes = len(rank)
        self.ranks = max(rank) + 1
        self.shapes = list(part.shapes)
        self.top = rank.copy()
        self.bottom = rank.copy()
        self.links = list(part.wires)
        self._add_lanes(progress)

        self.entering: list[list[int]] = [[] for _ in self.top]
        """The links into each element."""
        self.starting: list[list[int]] = [[] for _ in range(self.ranks)]
        """The elements whose top is in each rank."""
        self.column = [0] * len(self.top)
        self.column_top: list[int] = []
        self.column_bottom: list[int] = []
        self.joints: list[list[int]] = [[] for _ in range(self.ranks)]
        """The links between different columns, in the gap above each rank."""
        self._form_columns(progress)

    def _add_lanes(self, progress: Progress) -> None:
        top, bottom, links = self.top, self.bottom, self.links
        lanes: dict[int, int] = {}
        for wire in paced(range(len(links)), progress, 0.0, 0.3):
            source, target, net, source_port, target_port = links[wire]
            if top[target] == top[source] + 1:
                continue
            lane = lanes.setdefault(net, len(top))
            if lane == len(top):
                top.append(top[source] + 1)
                bottom.append(0)
                self.shapes.append(POINT)
                links.append((source, lane, net, source_port, 0))
            bottom[lane] = max(bottom[lane], top[target] - 1)
            links[wire] = (lane, target, net, 0, target_port)

    def _form_columns(self, progress: Progress) -> None:
        top, bottom, links, column = self.top, self.bottom, self.links, self.column
        leaving_bottom = [0] * len(top)
        for link, (upper, lower, _, _, _) in enumerate(paced(links, progress, 0.3, 0.5)):
            self.entering[lower].append(link)
            leaving_bottom[upper] += top[lower] > bottom[upper]
        for element, rank in enumerate(top):
            self.starting[rank].append(element)

        self.downward = [element for elements in self.starting for element in elements]
        for element in paced(self.downward, progress, 0.5, 1.0):
            entering = self.entering[element]
            if len(entering) == 1:
                upper = links[entering[0]][0]
                if leaving_bottom[upper] == 1 and top[element] > bottom[upper]:
                    column[element] = column[upper]
                    self.column_bottom[column[upper]] = bottom[element]
                    continue
            column[element] = len(self.column_top)
            self.column_top.append(top[element])
            self.column_bottom.append(bottom[element])
            self.joints[top[element]] += entering

    def offsets(self, link: int) -> tuple[float, float]:
        """How far from their axes a link must leave and enter its elements: 0 unless they are frames."""
        upper, lower, _, source_port, target_port = self.links[link]
        outlets, inlets = self.shapes[upper].outlets, self.shapes[lower].inlets
        return outlets[source_port] if outlets else 0.0, inlets[target_port] if inlets else 0.0
