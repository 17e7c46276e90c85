"""Stage 5: choose where links meet boxes, give each rank its y, and draw the wires.

Wires bend only in the gaps between ranks, where there are no boxes, and pass a rank only upright in their own lane.
"""

from math import sqrt

from netwright.layout.layers import Layers
from netwright.layout.parts import Drawing, Part, Shape
from netwright.progress import Progress, paced, portion

PORT_GAP = 16.0
ENTRY_GAP = 16.0
"""Under a frame's entries, which have no labels to make room for."""
BEND = 2.2
"""A gap is at least this times the root of the furthest that a link moves sideways in it."""


def route_wires(part: Part, layers: Layers, x: list[float], rank_gap: float, progress: Progress) -> Drawing:
    """The finished drawing of a part whose elements have their axes at `x`."""
    links, top, shapes, boxes = layers.links, layers.top, layers.shapes, layers.boxes
    start, end = _link_ends(layers, x, portion(progress, 0.0, 0.4))

    sideways = [0.0] * layers.ranks
    for (_, lower, _, _, _), x0, x1 in zip(paced(links, progress, 0.4, 0.5), start, end, strict=True):
        if x0 != x1 and abs(x1 - x0) > sideways[top[lower]]:
            sideways[top[lower]] = abs(x1 - x0)
    heights = [0.0] * layers.ranks
    for rank, shape in zip(top, part.shapes, strict=False):
        if shape.height > heights[rank]:
            heights[rank] = shape.height
    rank_top, rank_bottom = [0.0], [heights[0]]
    for rank in paced(range(1, layers.ranks), progress, 0.5, 0.6):
        gap = ENTRY_GAP if rank == 1 and part.entries else rank_gap
        rank_top.append(rank_bottom[-1] + max(gap, round(BEND * sqrt(sideways[rank]))))
        rank_bottom.append(rank_top[-1] + heights[rank])
    y = [
        rank_top[rank] if entering else rank_bottom[rank] - shape.height
        for rank, entering, shape in zip(top, layers.entering, part.shapes, strict=False)
    ]

    drawing = Drawing(x[:boxes], y, [0] * len(links), height=rank_bottom[-1])
    drawing.left = min([axis - shape.left for axis, shape in zip(x, shapes, strict=True)])
    drawing.right = max([axis + shape.right for axis, shape in zip(x, shapes, strict=True)])
    reached: dict[int, tuple[float, int]] = {}  # by net: how far down its trunk is drawn, and by which segment
    for element in paced(layers.downward(), progress, 0.6, 1.0):
        y0, y1 = rank_bottom[top[element] - 1], rank_top[top[element]]
        for link in layers.entering[element]:
            upper, _, net, _, _ = links[link]
            x0 = start[link]
            if net in reached:
                trunk_y, trunk = reached[net]
            else:
                trunk_y, trunk = y[upper] + shapes[upper].height, -1
            if trunk_y < y0:
                trunk = drawing.draw((x0, trunk_y, x0, y0), net, trunk)
                reached[net] = y0, trunk
            drawing.wire_end[link] = last = drawing.draw((x0, y0, end[link], y1), net, trunk)
            if element >= boxes:  # lanes come last in their rank, so the links from the source are all drawn
                reached[net] = y1, last
    del drawing.wire_end[len(part.wires) :]
    return drawing


def _link_ends(layers: Layers, x: list[float], progress: Progress) -> tuple[list[float], list[float]]:
    """The x at which each link starts and ends. A net leaves a box at one point; each wire enters at its own."""
    links, shapes = layers.links, layers.shapes
    start = [x[link[0]] for link in paced(links, progress, 0.0, 0.05)]
    end = [x[link[1]] for link in paced(links, progress, 0.05, 0.1)]
    leaving: dict[int, dict[int, list[int]]] = {}
    first_net = {link[0]: link[2] for link in paced(links, progress, 0.1, 0.15)}
    several_nets = {link[0] for link in paced(links, progress, 0.15, 0.2) if first_net[link[0]] != link[2]}
    for link, (upper, lower, net, source_port, target_port) in enumerate(paced(links, progress, 0.2, 0.4)):
        if inlets := shapes[lower].inlets:
            end[link] += inlets[target_port]
        if outlets := shapes[upper].outlets:
            start[link] += outlets[source_port]
        elif upper in several_nets:
            leaving.setdefault(upper, {}).setdefault(net, []).append(link)

    for box, nets in paced(list(leaving.items()), progress, 0.4, 0.5):
        towards = sorted((min([end[link] - x[box] for link in net], key=abs), net) for net in nets.values())
        for offset, (_, net_links) in zip(_spread([side for side, _ in towards], shapes[box]), towards, strict=True):
            for link in net_links:
                start[link] += offset
    for box, entering in enumerate(paced(layers.entering, progress, 0.5, 1.0)):
        if len(entering) > 1 and not shapes[box].inlets:
            coming = sorted([(start[link] - x[box], links[link][4], link) for link in entering])
            for offset, (_, _, link) in zip(_spread([c[0] for c in coming], shapes[box]), coming, strict=True):
                end[link] += offset
    return start, end


def _spread(sides: list[float], shape: Shape) -> list[float]:
    """Ports on a box's edge, from its axis, for links whose far ends lie at the ascending `sides`.

    A link that can run straight keeps the axis.
    """
    middle = sides.index(0.0) if sides.count(0.0) == 1 else (len(sides) - 1) / 2
    step = min(PORT_GAP, shape.left / (max(middle, len(sides) - 1 - middle) + 0.5))
    return [(port - middle) * step for port in range(len(sides))]
