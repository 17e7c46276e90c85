"""The start of stage 4: decide which links most deserve to run straight."""

from math import inf

from netwright.layout.layers import Layers
from netwright.layout.pacing import paced
from netwright.layout.parts import BOX_GAP
from netwright.progress import Progress

SPINE = inf
"""The weight of a link on the *spine*: the path with the most box height along it, the main chain of the model."""


def weigh_links(layers: Layers, place: list[int], progress: Progress) -> tuple[list[float], set[int]]:
    """The weight of each link, and the elements of the spine.

    A link weighs as much as the heaviest path through it, and 0 if it branches off the side of a lane.
    """
    links, entering, column, top, bottom = layers.links, layers.entering, layers.column, layers.top, layers.bottom
    downward = layers.downward()
    own = [shape.height + BOX_GAP for shape in layers.shapes[: layers.boxes]]
    own += [0.0] * (len(column) - layers.boxes)
    above, below = own.copy(), own.copy()
    for element in paced(downward, progress, 0.0, 0.4):
        for link in entering[element]:
            upper = links[link][0]
            if above[upper] + own[element] > above[element] and bottom[upper] < top[element]:
                above[element] = above[upper] + own[element]
    heaviest = max(above)
    weight = [0.0] * len(links)
    for element in paced(downward[::-1], progress, 0.4, 0.8):
        for link in entering[element]:
            upper = links[link][0]
            if bottom[upper] < top[element]:
                weight[link] = above[upper] + below[element]
                if below[element] + own[upper] > below[upper]:
                    below[upper] = below[element] + own[upper]

    # Of equal paths the middle one is taken, so that a fan opens to both sides.
    ends = sorted((e for e, length in enumerate(above) if length == heaviest), key=lambda e: place[column[e]])
    spine = [ends[(len(ends) - 1) // 2]]
    for _ in paced(range(layers.ranks), progress, 0.8, 1.0):
        choices = entering[spine[-1]]
        if len(choices) > 1:
            best = max([weight[link] for link in choices])
            choices = [link for link in choices if weight[link] == best]
            choices.sort(key=lambda link: place[column[links[link][0]]])
        if not choices or not weight[link := choices[(len(choices) - 1) // 2]]:
            break
        weight[link] = SPINE
        spine.append(links[link][0])
    return weight, set(spine)
