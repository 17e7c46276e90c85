"""Stage 4: give each element its x, by packing the blocks against the spine from both sides."""

from netwright.layout.blocks import Blocks
from netwright.layout.layers import Layers
from netwright.layout.spine import weigh_links
from netwright.progress import Progress, paced, portion


def place_elements(layers: Layers, place: list[int], progress: Progress) -> list[float]:
    """The axis of each element, given the order of the columns. The spine is at 0 wherever it can be."""
    if len(place) == 1:
        return [0.0] * len(layers.top)
    weight, spine = weigh_links(layers, place, portion(progress, 0.0, 0.2))
    blocks = Blocks(layers, place, weight, spine, portion(progress, 0.2, 0.7))
    order = _left_to_right(blocks, portion(progress, 0.7, 0.75))
    central = {blocks.of[element] for element in spine}
    x = _pack(blocks, order, central, portion(progress, 0.75, 0.8))
    _relax(layers, blocks, [block for block in order if block not in central], x, portion(progress, 0.8, 1.0))
    return [x[block] for block in blocks.of]


def _left_to_right(blocks: Blocks, progress: Progress) -> list[int]:
    waiting = [len(neighbours) for neighbours in blocks.lefts]
    order = [block for block, count in enumerate(waiting) if not count]
    for done in paced(range(len(waiting)), progress):
        for right in blocks.rights[order[done]]:
            waiting[right] -= 1
            if not waiting[right]:
                order.append(right)
    return order


def _pack(blocks: Blocks, order: list[int], central: set[int], progress: Progress) -> list[float]:
    """Push what is right of the `central` blocks leftward against them, then the rest rightward."""
    x = [0.0] * len(order)
    placed = set(central)
    for block in paced(order, progress, 0.0, 0.5):
        if block in placed:
            for right, distance in blocks.rights[block].items():
                placed.add(right)
                x[right] = max(x[right], x[block] + distance)
    for block in paced(order[::-1], progress, 0.5, 1.0):
        if block not in placed and blocks.rights[block]:
            x[block] = min([x[right] - distance for right, distance in blocks.rights[block].items()])
    return x


def _relax(layers: Layers, blocks: Blocks, movable: list[int], x: list[float], progress: Progress) -> None:
    """Move each block towards those that it is linked to, as far as its neighbours leave room."""
    pulls: list[list[tuple[int, float]]] = [[] for _ in x]
    for link in paced(blocks.bent, progress, 0.0, 0.4):
        upper, lower = blocks.of[layers.links[link][0]], blocks.of[layers.links[link][1]]
        if upper != lower:
            outlet, inlet = layers.offsets(link)
            pulls[upper].append((lower, inlet - outlet))
            pulls[lower].append((upper, outlet - inlet))
    for block in paced(movable + movable[::-1], progress, 0.4, 1.0):
        if not pulls[block]:
            continue
        wanted = sorted([x[other] + offset for other, offset in pulls[block]])
        low, high = wanted[(len(wanted) - 1) // 2], wanted[len(wanted) // 2]
        if x[block] < low:
            x[block] = min([low] + [x[right] - distance for right, distance in blocks.rights[block].items()])
        elif x[block] > high:
            x[block] = max([high] + [x[left] + distance for left, distance in blocks.lefts[block].items()])
