"""Where the camera goes when a new diagram takes the place of the one on the canvas."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF

from netwright.analysis.groups import Group
from netwright.ui.canvas.camera import Camera
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.contents import Subject
from netwright.ui.diagram.diagram import Area, Diagram


def middle_first(diagram: Diagram, boxes: Iterable[int], seen: Area) -> list[int]:
    """`boxes` by their distance from the middle of what is `seen`. Frames come last."""
    return sorted(boxes, key=lambda box: (diagram.is_frame[box], math.dist(diagram.area(box).center, seen.center)))


def holding_still(canvas: Canvas, new: Diagram) -> Camera | None:
    """The camera that keeps the selection, or else what is in the middle, where it is. None stands for the start."""
    old = canvas.diagram
    if old is None or canvas.at_start:
        return None
    seen = canvas.camera.area(canvas.size())
    visible = set(old.box_extents.touching(seen).tolist())
    selected = [box for box in map(old.anchor_of, canvas.selection[:20]) if box in visible]
    for box in (*selected, *middle_first(old, visible, seen)[:200], old.nearest_box(*seen.center)):
        if box is not None and (camera := holding_box(canvas, old.contents.subjects[box], new)):
            return camera
    return None


def holding_box(canvas: Canvas, subject: Subject, new: Diagram) -> Camera | None:
    """The camera that keeps the top of a box where it is on the canvas, or at least in view."""
    old, box = canvas.diagram, new.contents.box_of.get(subject)
    if box is None and isinstance(subject, Group):
        box = next((new.contents.box_of[node] for node in subject.nodes() if node in new.contents.box_of), None)
    if box is None or old is None or subject not in old.contents.box_of:
        return None
    at = canvas.camera.position(*old.entry(old.contents.box_of[subject]))
    x = at.x() if 0 <= at.x() <= canvas.width() else canvas.width() / 2
    y = at.y() if 0 <= at.y() <= canvas.height() else canvas.height() / 3
    return Camera.holding(new.entry(box), QPointF(x, y), canvas.camera.scale)
