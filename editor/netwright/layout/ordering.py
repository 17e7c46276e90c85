"""Stage 3: order the columns from left to right, so that few links cross."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from netwright.layout.layers import Layers
from netwright.layout.sifting import sift
from netwright.progress import Progress, paced, portion

ROOM = 1 << 200
"""Between the keys of neighbours in a row: enough to halve it many times before the keys are dealt anew."""


class _Direction(NamedTuple):
    """What a sweep meets on its way up, or on its way down."""

    ending: list[list[int]]
    starting: list[list[int]]
    """The columns that leave the row at each step, and those that then join it."""
    anchors: list[list[int]]
    """For each column, those in the step before that it is linked to."""
    lean: list[float]
    """For each column, the offset of a port by which it is linked to a frame there."""


def order_columns(layers: Layers, progress: Progress) -> list[int]:
    """A distinct place for each column, from 0. Places compare only between columns that share a rank."""
    if len(layers.column_top) == 1:
        return [0]
    up, down = _directions(layers, portion(progress, 0.0, 0.1))
    place = _depth_first(layers, up, down, portion(progress, 0.1, 0.15))
    for number, direction in enumerate([up, down, up]):
        place = _sweep(direction, place, portion(progress, 0.15 + 0.15 * number, 0.3 + 0.15 * number))
    return _places(sift(layers, place, portion(progress, 0.6, 1.0)))


def _directions(layers: Layers, progress: Progress) -> tuple[_Direction, _Direction]:
    count, column, links = len(layers.column_top), layers.column, layers.links
    tops, bottoms = layers.column_tops, layers.column_bottoms
    up = _Direction(tops[:0:-1], bottoms[-2::-1], [[] for _ in range(count)], [0.0] * count)
    down = _Direction([[], *bottoms], tops, [[] for _ in range(count)], [0.0] * count)
    joints = [link for joints in layers.joints for link in joints]
    joints.sort(key=lambda link: links[link][4])
    for link in paced(joints, progress):
        upper, lower = column[links[link][0]], column[links[link][1]]
        down.anchors[lower].append(upper)
        if layers.column_bottom[upper] < layers.column_top[lower]:
            up.anchors[upper].append(lower)
        if layers.has_frames:
            down.lean[lower], up.lean[upper] = layers.offsets(link)
    return up, down


def _depth_first(layers: Layers, up: _Direction, down: _Direction, progress: Progress) -> list[int]:
    """A first order, from the results back along each box's inputs in turn. A tree comes out with no crossing."""
    place = [-1] * len(up.anchors)
    origin: dict[int, tuple[int, int]] = {}  # of each column with nothing below: a producer and its output port
    for joints in layers.joints:
        for link in joints:
            upper, lower, _, source_port, _ = layers.links[link]
            if not up.anchors[layers.column[lower]]:
                origin[layers.column[lower]] = upper, source_port
    results = [column for column, below in enumerate(up.anchors) if not below]
    stack = sorted(results, key=lambda column: origin.get(column, (0, 0)))[::-1]
    for at in paced(range(len(place)), progress):
        while place[column := stack.pop()] >= 0:
            pass
        place[column] = at
        stack += down.anchors[column][::-1]
    return place


def _sweep(direction: _Direction, old: list[int], progress: Progress) -> list[int]:
    """Put each column at the median of its anchors. Where that leaves a choice, the old order decides."""
    ending, starting, anchors, lean = direction
    old_place = old.__getitem__
    row = _Row(len(old))
    columns, keys, key = row.columns, row.keys, row.key
    for step in paced(range(len(starting)), progress):
        for column in ending[step]:
            at = bisect_left(keys, key[column])
            del keys[at], columns[at]
        if not starting[step]:
            continue
        wishes, loose = [], []
        for column in starting[step]:
            near = anchors[column]
            if len(near) == 1:
                low = high = key[near[0]]
            elif near:
                found = sorted([key[anchor] for anchor in near])
                low, high = found[(len(found) - 1) // 2], found[len(found) // 2]
            else:
                loose.append(column)
                continue
            slot = bisect_left(columns, old[column], bisect_left(keys, low), bisect_right(keys, high), key=old_place)
            wishes.append((slot, low + high, lean[column], old[column], column))
        wishes.sort()
        for done, wish in enumerate(wishes):
            row.insert(wish[0] + done, wish[4], len(wishes) - done)
        if loose:
            for done, column in enumerate(sorted(loose, key=old_place)):
                row.insert(bisect_left(columns, old[column], key=old_place), column, len(loose) - done)
    return _places(row.all_columns())


class _Row:
    """The columns in the current rank. Each has a sorted key, so a column that only passes a rank costs nothing."""

    def __init__(self, count: int) -> None:
        self.columns: list[int] = []
        self.keys: list[int] = []
        self.key = [0] * count
        self._next = [0] * (count + 1)  # a linked list of every column inserted so far, with its head at the end

    def insert(self, at: int, column: int, pending: int) -> None:
        """Insert a column, and leave room to its right for the rest of the `pending` ones."""
        keys = self.keys
        if at == len(keys):
            key = keys[-1] + ROOM if keys else 0
        elif at == 0:
            key = keys[0] - ROOM
        else:
            if keys[at] - keys[at - 1] <= pending:
                keys[:] = range(0, len(keys) * ROOM, ROOM)
                for other, fresh in zip(self.columns, keys, strict=True):
                    self.key[other] = fresh
            key = keys[at - 1] + (keys[at] - keys[at - 1]) // (pending + 1)
        before = self.columns[at - 1] if at else -1
        self._next[column], self._next[before] = self._next[before], column
        self.key[column] = key
        keys.insert(at, key)
        self.columns.insert(at, column)

    def all_columns(self) -> list[int]:
        """Every column, in one order that agrees with each row there has been."""
        column = -1
        return [column := self._next[column] for _ in self.key]


def _places(order: list[int]) -> list[int]:
    place = [0] * len(order)
    for at, column in enumerate(order):
        place[column] = at
    return place
