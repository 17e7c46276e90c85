"""Stage 4: give each element its x.

As in Brandes and Köpf's method, columns are joined into upright *blocks* along links that cross no other such link.
The blocks are then packed against the *spine*, the heaviest path, from both sides, so it stays straight however
long it is.
"""

from bisect import bisect_left, insort

from netwright.layout.layers import Layers
from netwright.layout.pacing import paced
from netwright.layout.parts import BOX_GAP, LANE_GAP
from netwright.progress import Progress, portion

GAPS = (LANE_GAP, 14.0, BOX_GAP)
"""Between two neighbours, by how many of them are boxes."""

Neighbours = list[dict[int, float]]
"""For each block, the least distance to each block beside it on one side."""


def place_elements(layers: Layers, place: list[int], progress: Progress) -> list[float]:
    """The axis of each element, given the order of the columns. The spine is at 0 wherever it can be."""
    if len(place) == 1:
        return [0.0] * len(layers.top)
    weight, spine = _weigh_links(layers, place, portion(progress, 0.0, 0.2))
    block, lefts, rights = _form_blocks(layers, place, weight, portion(progress, 0.2, 0.7))
    order = _left_to_right(lefts, rights, sorted(set(block)), portion(progress, 0.7, 0.75))
    x = _pack(order, lefts, rights, {block[element] for element in spine}, portion(progress, 0.75, 0.8))
    _relax(layers, block, order, lefts, rights, x, portion(progress, 0.8, 1.0))
    return [x[b] for b in block]


def _weigh_links(layers: Layers, place: list[int], progress: Progress) -> tuple[list[float], list[int]]:
    """The length in boxes of the longest path through each link, and the elements of the spine, whose links win."""
    links, entering, column = layers.links, layers.entering, layers.column
    own = [shape.height + BOX_GAP for shape in layers.shapes[: layers.boxes]]
    own += [0.0] * (len(column) - layers.boxes)
    above, below = own.copy(), own.copy()
    for element in paced(layers.downward, progress, 0.0, 0.4):
        for link in entering[element]:
            length = above[links[link][0]] + own[element]
            if length > above[element]:
                above[element] = length
    weight = [0.0] * len(links)
    for element in paced(layers.downward[::-1], progress, 0.4, 0.8):
        for link in entering[element]:
            upper = links[link][0]
            weight[link] = above[upper] + below[element]
            if below[element] + own[upper] > below[upper]:
                below[upper] = below[element] + own[upper]

    longest = max(above)
    ends = sorted((e for e, length in enumerate(above) if length == longest), key=lambda e: place[column[e]])
    spine = [ends[(len(ends) - 1) // 2]]
    while choices := entering[spine[-1]]:
        if len(choices) > 1:
            best = max([weight[link] for link in choices])
            choices = [link for link in choices if weight[link] == best]
            choices.sort(key=lambda link: place[column[links[link][0]]])
        link = choices[(len(choices) - 1) // 2]
        weight[link] = 2 * longest
        spine.append(links[link][0])
    return weight, spine


def _form_blocks(
    layers: Layers, place: list[int], weight: list[float], progress: Progress
) -> tuple[list[int], Neighbours, Neighbours]:
    """The block of each element, named after its first column, and each block's left and right neighbours."""
    links, column, shapes, boxes = layers.links, layers.column, layers.shapes, layers.boxes
    at = [place[c] for c in column]
    block = list(range(len(place)))  # by place
    ending: list[list[int]] = [[] for _ in range(layers.ranks + 1)]
    for c, rank in enumerate(layers.column_bottom):
        ending[rank + 1].append(place[c])
    lefts: Neighbours = [{} for _ in place]
    rights: Neighbours = [{} for _ in place]
    row: list[int] = []  # the places of the columns in this rank
    current = [0] * len(place)  # the element that each has there

    def separate(left: int, right: int) -> None:
        a, b = current[left], current[right]
        distance = shapes[a].right + shapes[b].left + GAPS[(a < boxes) + (b < boxes)]
        left, right = block[left], block[right]
        if distance > rights[left].get(right, 0.0):
            rights[left][right] = lefts[right][left] = distance

    for rank in paced(range(layers.ranks), progress):
        for ended in ending[rank]:
            del row[bisect_left(row, ended)]

        uppers: list[int] = []
        lowers: list[int] = []
        for link in sorted(layers.joints[rank], key=weight.__getitem__, reverse=True):
            upper, lower = at[links[link][0]], at[links[link][1]]
            slot = bisect_left(row, upper)
            if slot != bisect_left(row, lower) or layers.bottom[links[link][0]] >= rank:
                continue  # it crosses a column, or branches off one
            slot = bisect_left(uppers, upper)
            if slot != bisect_left(lowers, lower):
                continue
            if slot < len(uppers) and (uppers[slot] == upper or lowers[slot] == lower):
                continue
            uppers.insert(slot, upper)
            lowers.insert(slot, lower)
            block[lower] = block[upper]

        starting = layers.starting[rank]
        for element in starting:
            current[at[element]] = element
            if layers.column_top[column[element]] == rank:
                insort(row, at[element])
        if len(row) > 1:
            for element in starting:
                slot = bisect_left(row, at[element])
                if slot:
                    separate(row[slot - 1], row[slot])
                if slot + 1 < len(row) and layers.top[current[row[slot + 1]]] < rank:
                    separate(row[slot], row[slot + 1])
    return [block[p] for p in at], lefts, rights


def _left_to_right(lefts: Neighbours, rights: Neighbours, blocks: list[int], progress: Progress) -> list[int]:
    waiting = [len(neighbours) for neighbours in lefts]
    order = [b for b in blocks if not waiting[b]]
    for done in paced(range(len(blocks)), progress):
        for right in rights[order[done]]:
            waiting[right] -= 1
            if not waiting[right]:
                order.append(right)
    return order


def _pack(order: list[int], lefts: Neighbours, rights: Neighbours, spine: set[int], progress: Progress) -> list[float]:
    """Push what is right of the spine leftward against it, then the rest rightward."""
    x = [0.0] * len(lefts)
    placed = set(spine)
    for b in paced(order, progress, 0.0, 0.5):
        if b in placed:
            for right, distance in rights[b].items():
                placed.add(right)
                x[right] = max(x[right], x[b] + distance)
    for b in paced(order[::-1], progress, 0.5, 1.0):
        if b not in placed and rights[b]:
            x[b] = min([x[right] - distance for right, distance in rights[b].items()])
    return x


def _relax(
    layers: Layers,
    block: list[int],
    order: list[int],
    lefts: Neighbours,
    rights: Neighbours,
    x: list[float],
    progress: Progress,
) -> None:
    """Move each block towards those that it is linked to, as far as its neighbours leave room."""
    pulls: dict[int, list[tuple[int, float]]] = {b: [] for b in order}
    for joints in paced(layers.joints, progress, 0.0, 0.4):
        for link in joints:
            upper, lower = block[layers.links[link][0]], block[layers.links[link][1]]
            if upper != lower:
                outlet, inlet = layers.offsets(link)
                pulls[upper].append((lower, inlet - outlet))
                pulls[lower].append((upper, outlet - inlet))
    for b in paced(order + order[::-1], progress, 0.4, 1.0):
        if not pulls[b]:
            continue
        wanted = sorted([x[other] + offset for other, offset in pulls[b]])
        low, high = wanted[(len(wanted) - 1) // 2], wanted[len(wanted) // 2]
        if x[b] < low:
            x[b] = min([low] + [x[right] - distance for right, distance in rights[b].items()])
        elif x[b] > high:
            x[b] = max([high] + [x[left] + distance for left, distance in lefts[b].items()])
