"""Stage 3: order the columns from left to right, so that few links cross."""

from bisect import bisect_left, bisect_right

from netwright.layout.layers import Layers
from netwright.layout.pacing import paced
from netwright.progress import Progress, portion

SWEEPS = 5
ROOM = 1 << 256

Step = tuple[list[int], list[int]]


def order_columns(layers: Layers, progress: Progress) -> list[int]:
    """A distinct place for each column. Places compare only between columns that share a rank."""
    count = len(layers.column_top)
    if count == 1:
        return [0]
    column, links = layers.column, layers.links
    above: list[list[int]] = [[] for _ in range(count)]
    below: list[list[int]] = [[] for _ in range(count)]
    for rank, joints in enumerate(layers.joints):
        for link in sorted(joints, key=lambda link: links[link][4]):
            upper, lower = column[links[link][0]], column[links[link][1]]
            above[lower].append(upper)
            if layers.column_bottom[upper] < rank:
                below[upper].append(lower)
    tops: list[list[int]] = [[] for _ in range(layers.ranks + 1)]
    bottoms: list[list[int]] = [[] for _ in range(layers.ranks + 1)]
    for c in range(count):
        tops[layers.column_top[c]].append(c)
        bottoms[layers.column_bottom[c]].append(c)
    down = [(bottoms[r - 1], tops[r]) for r in range(layers.ranks) if tops[r] or bottoms[r - 1]]
    up = [(tops[r + 1], bottoms[r]) for r in reversed(range(layers.ranks)) if tops[r + 1] or bottoms[r]]

    place = [-1] * count
    stack = [c for c in range(count) if not below[c]]
    seen = 0
    while stack:
        c = stack.pop()
        if place[c] < 0:
            place[c] = seen
            seen += 1
            stack += above[c][::-1]
    for sweep in range(SWEEPS):
        steps, anchors = (down, above) if sweep % 2 else (up, below)
        place = _sweep(steps, anchors, place, portion(progress, sweep / SWEEPS, (sweep + 1) / SWEEPS))
    return place


def _sweep(steps: list[Step], anchors: list[list[int]], old: list[int], progress: Progress) -> list[int]:
    count = len(old)
    old_place = old.__getitem__
    key = [0] * count
    row: list[int] = []
    keys: list[int] = []
    following = [-1] * (count + 1)
    for ending, starting in paced(steps, progress):
        for c in ending:
            at = bisect_left(keys, key[c])
            del keys[at], row[at]
        wishes = []
        free = []
        for c in starting:
            near = anchors[c]
            if not near:
                free.append(c)
                continue
            if len(near) == 1:
                low = high = key[near[0]]
            else:
                found = sorted([key[a] for a in near])
                low, high = found[(len(found) - 1) // 2], found[len(found) // 2]
            slot = bisect_left(row, old[c], bisect_left(keys, low), bisect_right(keys, high), key=old_place)
            wishes.append((slot, low + high, old[c], c))
        wishes.sort()
        wishes += [(-1, 0, 0, c) for c in free]
        for done, (slot, _, _, c) in enumerate(wishes):
            at = slot + done if slot >= 0 else bisect_left(row, old[c], key=old_place)
            if not row:
                new = 0
            elif at == len(row):
                new = keys[-1] + ROOM
            elif at == 0:
                new = keys[0] - ROOM
            else:
                shares = len(wishes) - done + 1
                if keys[at] - keys[at - 1] < shares:
                    keys = list(range(0, len(row) * ROOM, ROOM))
                    for other, spread in zip(row, keys, strict=True):
                        key[other] = spread
                new = keys[at - 1] + (keys[at] - keys[at - 1]) // shares
            before = row[at - 1] if at else count
            following[c], following[before] = following[before], c
            key[c] = new
            keys.insert(at, new)
            row.insert(at, c)
    place = [0] * count
    c = count
    for at in range(count):
        c = following[c]
        place[c] = at
    return place
