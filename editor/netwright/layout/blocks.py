"""The middle of stage 4: join elements into upright *blocks*, and find how far apart the blocks must stay.

As in Brandes and Köpf's method, a link is made upright only if it crosses no other that is. Here the heaviest
links come first.
"""

from bisect import bisect_left, insort

from netwright.layout.layers import Layers
from netwright.layout.parts import BOX_GAP, LANE_GAP
from netwright.layout.spine import SPINE
from netwright.progress import Progress, paced, portion

GAPS = (LANE_GAP, 14.0, BOX_GAP)
"""Between two neighbours, by how many of them are boxes."""
MOST_DIVERTED = 16
"""The spine bends itself rather than make more columns than this step over it at once."""


class Blocks:
    """The blocks of a part, whose columns are at their `place`s. Adds lanes to `layers` where it must bend one."""

    def __init__(
        self, layers: Layers, place: list[int], weight: list[float], spine: set[int], progress: Progress
    ) -> None:
        self.of = [-1] * len(layers.top)
        """The block of each element."""
        self.rights: list[dict[int, float]] = []
        """For each block, the least distance to each block beside it on the right."""
        self.lefts: list[dict[int, float]] = []
        self.bent: list[int] = []
        """The links that are not upright."""

        self._layers, self._weight, self._spine = layers, weight, spine
        self._at = [place[column] for column in layers.column]
        self._row: list[int] = []  # the places of the columns in the current rank
        self._element = [0] * len(place)  # by place: the element that the column has there
        self._block = [-1] * len(place)  # by place: the block of that element
        feeders = (layers.links[link][0] for (link,) in layers.entering[layers.boxes :])
        self._continued = {feeder for feeder in feeders if feeder >= layers.boxes}  # lanes that another carries on
        self._diverted: set[int] = set()
        self._rest: dict[int, int] = {}  # the lane that continues each one that was cut
        for rank in paced(range(layers.ranks), progress, 0.0, 0.9):
            for column in layers.column_bottoms[rank - 1]:
                del self._row[bisect_left(self._row, place[column])]
            if layers.joints[rank]:
                self._align(rank)
            for column in layers.column_tops[rank]:
                insort(self._row, place[column])
            self._separate(rank)
        if self._rest:
            self._reattach_branches(portion(progress, 0.9, 1.0))

    def _align(self, rank: int) -> None:
        """Choose the upright links in the gap above a rank, while the row holds just the columns that pass it."""
        links, at, row, weight = self._layers.links, self._at, self._row, self._weight
        uppers: list[int] = []
        lowers: list[int] = []
        for link in sorted(self._layers.joints[rank], key=weight.__getitem__, reverse=True):
            upper, lower = at[links[link][0]], at[links[link][1]]
            first, last = bisect_left(row, upper), bisect_left(row, lower)
            on_spine = weight[link] == SPINE
            between_lanes = min(links[link][:2]) >= self._layers.boxes  # the new one is free to move in or out
            if first != last and (on_spine or between_lanes) and abs(first - last) <= MOST_DIVERTED:
                for crossed in row[min(first, last) : max(first, last)]:
                    self._divert(crossed, rank)
                first = last
            slot = bisect_left(uppers, upper)
            if (
                first == last
                and (on_spine or (weight[link] and links[link][0] not in self._continued))
                and slot == bisect_left(lowers, lower)
                and (slot == len(uppers) or (uppers[slot] != upper and lowers[slot] != lower))
            ):
                uppers.insert(slot, upper)
                lowers.insert(slot, lower)
                self._block[lower] = self._block[upper]
            else:
                self.bent.append(link)

    def _divert(self, place: int, rank: int) -> None:
        """Let a column bend above a rank. If the spine bent instead, a deep model would drift sideways."""
        layers, element = self._layers, self._element[place]
        if self._block[place] < 0 or element in self._spine:
            return
        self._block[place] = -1
        self._diverted.add(place)
        if (bottom := layers.bottom[element]) >= rank:
            layers.bottom[element] = rank - 1
            self._rest[element] = layers.add_lane(element, 0, layers.links[layers.entering[element][0]][2], bottom)
            self._at.append(place)
            self.of.append(-1)

    def _separate(self, rank: int) -> None:
        """Keep each element that starts in a rank clear of those beside it."""
        at, row, block, element, top = self._at, self._row, self._block, self._element, self._layers.top
        starting = self._layers.starting[rank]
        for new in starting:
            place = at[new]
            if block[place] < 0:
                if place in self._diverted:
                    self.bent += self._layers.entering[new]
                block[place] = len(self.rights)
                self.rights.append({})
                self.lefts.append({})
            element[place], self.of[new] = new, block[place]
        if len(row) > 1:
            for new in starting:
                slot = bisect_left(row, at[new])
                if slot:
                    self._keep_apart(element[row[slot - 1]], new)
                if slot + 1 < len(row) and top[element[row[slot + 1]]] < rank:
                    self._keep_apart(new, element[row[slot + 1]])

    def _keep_apart(self, a: int, b: int) -> None:
        shapes, boxes = self._layers.shapes, self._layers.boxes
        distance = shapes[a].right + shapes[b].left + GAPS[(a < boxes) + (b < boxes)]
        left, right = self.of[a], self.of[b]
        if distance > self.rights[left].get(right, 0.0):
            self.rights[left][right] = self.lefts[right][left] = distance

    def _reattach_branches(self, progress: Progress) -> None:
        """Move the links that left a lane below its cut to the lane that continues it."""
        layers = self._layers
        for number, link in enumerate(paced(layers.links, progress)):
            upper = link[0]
            while upper in self._rest and layers.bottom[upper] < layers.top[link[1]] - 1:
                upper = self._rest[upper]
                layers.links[number] = upper, *link[1:]
