"""The start of stage 4: decide which links most deserve to run straight."""

from math import inf

from netwright.layout.layers import Layers
from netwright.layout.parts import BOX_GAP
from netwright.progress import Progress, paced, portion

SPINE = inf
"""The weight of a link on the *spine*: the path with the most box height along it, the main chain of the model."""


def weigh_links(layers: Layers, place: list[int], progress: Progress) -> tuple[list[float], set[int]]:
    """The weight of each link, and the elements of the spine.

    A link weighs as much as the heaviest path through it, or 0 if lining up its elements would not make it straight.
    """
    links, entering, column = layers.links, layers.entering, layers.column
    detours = _detours(layers, portion(progress, 0.0, 0.2))
    downward = layers.downward()
    own = [shape.height + BOX_GAP for shape in layers.shapes[: layers.boxes]]
    own += [0.0] * (len(column) - layers.boxes)
    above, below = own.copy(), own.copy()
    for element in paced(downward, progress, 0.2, 0.5):
        for link in entering[element]:
            if (length := above[links[link][0]] + own[element] - detours[link]) > above[element]:
                above[element] = length
    weight = [0.0] * len(links)
    for element in paced(downward[::-1], progress, 0.5, 0.8):
        for link in entering[element]:
            upper = links[link][0]
            if not detours[link]:
                weight[link] = above[upper] + below[element]
            if (length := below[element] + own[upper] - detours[link]) > below[upper]:
                below[upper] = length

    # Of equal paths the middle one is taken, so that a fan opens to both sides.
    heaviest = max(above)
    ends = sorted((e for e, length in enumerate(above) if length == heaviest), key=lambda e: place[column[e]])
    spine = [ends[(len(ends) - 1) // 2]]
    for _ in paced(range(layers.ranks), progress, 0.8, 1.0):
        choices = entering[spine[-1]]
        if len(choices) > 1:
            best = max([above[links[link][0]] - detours[link] for link in choices])
            choices = [link for link in choices if above[links[link][0]] - detours[link] == best]
            choices.sort(key=lambda link: place[column[links[link][0]]])
        if not choices or detours[link := choices[(len(choices) - 1) // 2]] == inf:
            break
        weight[link] = SPINE
        spine.append(links[link][0])
    return weight, set(spine)


def _detours(layers: Layers, progress: Progress) -> list[float]:
    """What a path loses by each link.

    No path goes on from the side of a lane. One that misses a frame's axis, and so its spine, gets half its height.
    """
    top, bottom, shapes = layers.top, layers.bottom, layers.shapes
    detours = [0.0 if bottom[link[0]] < top[link[1]] else inf for link in paced(layers.links, progress, 0.0, 0.5)]
    if layers.has_frames:
        for link, (upper, lower, _, _, _) in enumerate(paced(layers.links, progress, 0.5, 1.0)):
            outlet, inlet = layers.offsets(link)
            detours[link] += (bool(outlet) * shapes[upper].height + bool(inlet) * shapes[lower].height) / 2
    return detours
