"""Where the camera goes when a new diagram takes the place of the one on the canvas."""

import numpy as np
from PySide6.QtCore import QPointF

from netwright.analysis.groups import Group
from netwright.ui.canvas.camera import Camera
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.contents import Subject
from netwright.ui.diagram.diagram import Area, Diagram, Indices


def middle_first(diagram: Diagram, seen: Area) -> Indices:
    """The boxes in what is `seen`, by their distance from its middle. Frames come last."""
    boxes = diagram.box_extents.touching(seen)
    corners = diagram.geometry.boxes[boxes]
    distances = np.linalg.norm((corners[:, :2] + corners[:, 2:]) / 2 - seen.center, axis=1)
    return boxes[np.lexsort((distances, diagram.is_frame[boxes]))]


def holding_still(canvas: Canvas, new: Diagram) -> Camera | None:
    """The camera that keeps the selection, or else what is in the middle, where it is. None stands for the start."""
    old = canvas.diagram
    if old is None or canvas.at_start:
        return None
    seen = canvas.camera.area(canvas.size())
    visible = middle_first(old, seen)
    selected = [box for box in map(old.anchor_of, canvas.selection[:20]) if box is not None and box in visible]
    for box in (*selected, *visible[:200].tolist(), old.nearest_box(*seen.center)):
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
