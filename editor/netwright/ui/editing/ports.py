"""The places on a box from which wires are dragged, and to which."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from netwright import ops
from netwright.graph import Model, Node, Value
from netwright.text import printable, shorten
from netwright.ui.diagram.diagram import Diagram
from netwright.ui.diagram.faces import ROW_HEIGHT, TITLE_HEIGHT, Look, Terminal

_SPACING = 15.0
_MOST_PORTS = 24


class Port(NamedTuple):
    """An input has its node and position, and an output has only its value."""

    x: float
    y: float
    label: str
    value: Value | None
    node: Node | None = None
    position: int = -1
    required: bool = False


def ports_of(model: Model, diagram: Diagram, box: int) -> list[Port]:
    subject = diagram.contents.subjects[box]
    if isinstance(subject, Node):
        spec = ops.spec_of(model, subject)
        names = [
            (spec.output_name(at) if spec else f"output {at}", value)
            for at, value in enumerate(subject.outputs[:_MOST_PORTS])
            if value
        ]
        return _inputs(diagram, box, subject, spec) + _outputs(diagram, box, names)
    if isinstance(subject, Terminal) and len(subject.values) == 1 and subject.look is not Look.MISSING:
        return _outputs(diagram, box, [("", subject.values[0])])
    return []


def _outputs(diagram: Diagram, box: int, named: list[tuple[str, Value]]) -> list[Port]:
    geometry, is_source = diagram.geometry, (diagram.wire_ends[:, 0] == box).any()
    wired = {}
    for index, (_, value) in enumerate(named if is_source else ()):
        segments = diagram.segments_of(value)
        if len(roots := segments[geometry.segment_parent[segments] < 0]):
            wired[index] = tuple(geometry.segments[roots[0], :2].tolist())
    places = _along_side(diagram, box, 2, len(named), wired)
    return [Port(*place, _label(name), value) for place, (name, value) in zip(places, named, strict=True)]


def _inputs(diagram: Diagram, box: int, node: Node, spec: ops.OperatorSpec | None) -> list[Port]:
    """Those that the node has, those that it could have, and for a variadic operator one more."""
    count = len(node.inputs)
    if spec is None or spec.input_counts.stop > len(spec.inputs) + 1:
        count += all(node.inputs)
    count = min(max(count, len(spec.inputs) if spec else 0), _MOST_PORTS)
    area, rows = diagram.area(box), diagram.contents.faces[box].rows
    places = {
        row.port: (area.left, area.top + TITLE_HEIGHT + 1 + (index + 0.5) * ROW_HEIGHT)
        for index, row in enumerate(rows)
    }
    on_top = [position for position in range(count) if position not in places]
    tips = {
        diagram.contents.edges[wire].port: tuple(
            diagram.geometry.segments[diagram.geometry.wire_end[wire], 2:].tolist()
        )
        for wire in np.flatnonzero(diagram.wire_ends[:, 1] == box)[: 4 * _MOST_PORTS].tolist()
    }
    wired = {index: tips[at] for index, at in enumerate(on_top) if at in tips and at < len(node.inputs)}
    places |= zip(on_top, _along_side(diagram, box, 0, len(on_top), wired), strict=True)
    return [
        Port(
            *places[at],
            _label(spec.input_name(at) if spec else f"input {at}"),
            node.inputs[at] if at < len(node.inputs) else None,
            node,
            at,
            required=bool(spec and at < spec.input_counts.start),
        )
        for at in range(count)
    ]


def _along_side(
    diagram: Diagram, box: int, side: int, count: int, wired: dict[int, tuple[float, ...]]
) -> list[tuple[float, float]]:
    """Ports that have a wire are where it is. The others follow them; `side` is 0 where the flow enters, else 2."""
    area, across = diagram.area(box), int(diagram.geometry.horizontal)
    taken = [place[across] for place in wired.values()]
    free = max(taken) + _SPACING if taken else area.center[across] - _SPACING * (count - 1) / 2
    places = []
    for index in range(count):
        point = wired[index][across] if index in wired else free
        free += _SPACING * (index not in wired)
        places.append((area[side], point) if across else (point, area[side + 1]))
    return places


def _label(name: str) -> str:
    return shorten(printable(name), 24)
