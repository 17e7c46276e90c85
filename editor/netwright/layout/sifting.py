"""The end of stage 3: move single columns to where they cause the fewest crossings.

A sweep places a column by one of its ends. Sifting weighs both ends and all that lies between, which is what
puts a lane with many branches on the right side.
"""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

from netwright.layout.layers import Layers
from netwright.progress import Progress, paced, portion

SECOND_ROUND = 2000
"""A part with fewer links than this is sifted twice. The second round gains little for what it costs."""
WIDEST = 100
"""A gap with more links and passing columns than this is left as it is: the work would grow with the square."""
EFFORT = 30
"""The comparisons that may be spent, for each link of the part."""


def sift(layers: Layers, place: list[int], progress: Progress) -> list[int]:
    """The columns from left to right, with no more crossings than they have at their `place`s."""
    sifter = _Sifter(layers, place, portion(progress, 0.0, 0.2))
    rounds = 2 if len(layers.links) < SECOND_ROUND else 1
    for number in range(rounds):
        share = portion(progress, 0.2 + 0.8 * number / rounds, 0.2 + 0.8 * (number + 1) / rounds)
        for column in paced(sifter.tangled(portion(share, 0.0, 0.3)), share, 0.3, 1.0, stride=64):
            sifter.move(column)
    return sorted(range(len(place)), key=sifter.place.__getitem__)


class _Sifter:
    def __init__(self, layers: Layers, place: list[int], progress: Progress) -> None:
        self.place = list(map(float, place))
        self.top, self.bottom = layers.column_top, layers.column_bottom
        self.effort = EFFORT * len(layers.links)
        column, links = layers.column, layers.links
        joints = [link for joints in layers.joints for link in joints]
        self.pairs = [(column[links[link][0]], column[links[link][1]]) for link in paced(joints, progress, 0.0, 0.3)]
        """The upper and lower column of each joint, from the top down."""
        self.before = [0, *accumulate(map(len, layers.joints))]
        """How many of the pairs come before the gap above each rank."""
        self.gaps: dict[int, tuple[list[tuple[int, int]], list[int]]] = {}
        """By rank, unless it is too wide: the pairs in the gap above it, and the columns that pass there."""
        self.linked_in: defaultdict[int, list[int]] = defaultdict(list)
        """The gaps in which each column has links to those below."""
        passing: set[int] = set()
        for rank in paced(range(1, layers.ranks), progress, 0.3, 1.0):
            passing.update(layers.column_tops[rank - 1])
            passing.difference_update(layers.column_bottoms[rank - 1])
            if pairs := self.pairs[self.before[rank] : self.before[rank + 1]]:
                if len(passing) + len(pairs) <= WIDEST:
                    self.gaps[rank] = pairs, list(passing)
                for upper, _ in pairs:
                    self.linked_in[upper].append(rank)

    def tangled(self, progress: Progress) -> list[int]:
        """The columns that have a part in crossings, the worst first."""
        place = self.place
        crossings: defaultdict[int, int] = defaultdict(int)
        for pairs, passing in paced(list(self.gaps.values()), progress, stride=64):
            earlier: list[tuple[float, float, int, int]] = []
            for upper, lower in pairs:
                a, b = place[upper], place[lower]
                low, high = (a, b) if a < b else (b, a)
                found = 0
                for other in passing:
                    if low < place[other] < high:
                        crossings[other] += 1
                        found += 1
                for c, d, other_upper, other_lower in earlier:
                    if (a - c) * (b - d) < 0.0:
                        crossings[other_upper] += 1
                        crossings[other_lower] += 1
                        found += 1
                earlier.append((a, b, upper, lower))
                if found:
                    crossings[upper] += found
                    crossings[lower] += found
        return sorted(crossings, key=lambda column: (-crossings[column], column))

    def move(self, column: int) -> None:
        """Move a column to its best place; of equals, to the nearest to what it is linked to."""
        change, ends = self._cost_steps(column)
        if not ends:
            return
        borders = sorted(change)
        cost = [0, *accumulate([change[border] for border in borders])]
        least, now = min(cost), bisect_left(borders, self.place[column])
        wanted = bisect_left(borders, sorted(ends)[len(ends) // 2])
        _, _, slot = min([(abs(slot - wanted), slot == now, slot) for slot, value in enumerate(cost) if value == least])
        if slot != now:
            borders = [borders[0] - 2, *borders, borders[-1] + 2]
            self.place[column] = (borders[slot] + borders[slot + 1]) / 2

    def _cost_steps(self, column: int) -> tuple[dict[float, int], list[float]]:
        """How a column's crossings change as it passes each place from left to right, and where its links lead.

        Both are empty if they are too dear to find.
        """
        place, top = self.place, self.top[column]
        change: defaultdict[float, int] = defaultdict(int)
        ends: list[float] = []
        ranks = {top, *self.linked_in[column]} if top else set(self.linked_in[column])
        first, last = self.before[top + 1], self.before[self.bottom[column] + 1]
        if last - first > self.effort or any(self.before[r] < self.before[r + 1] and r not in self.gaps for r in ranks):
            return change, ends

        self.effort -= last - first
        for upper, lower in self.pairs[first:last]:
            if upper != column:
                a, b = place[upper], place[lower]
                step = 1 if a < b else -1
                change[a] += step
                change[b] -= step
        for rank in ranks & self.gaps.keys():
            pairs, passing = self.gaps[rank]
            near, far = (1, 0) if rank == top else (0, 1)
            for own in pairs:
                if own[near] != column:
                    continue
                self.effort -= len(pairs) + len(passing)
                ends.append(end := place[own[far]])
                for other in passing:
                    if other != column and (at := place[other]) != end:
                        change[at] += 1 if at > end else -1
                for pair in pairs:
                    if pair[near] != column and (at := place[pair[far]]) != end:
                        change[place[pair[near]]] += 1 if at > end else -1
        return change, ends
