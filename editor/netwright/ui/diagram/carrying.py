"""Carrying a diagram's places over to the contents that an edit has left."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from netwright.layout import Amendment, amend
from netwright.ui.diagram.contents import Contents, Subject
from netwright.ui.diagram.diagram import Diagram, Indices, frame_mask, wire_table

Pins = Mapping[Subject, tuple[float, float]]
"""The centres at which the user has put boxes."""

_MOST_NEW_BOXES = 40
_MOST_NEW_WIRES = 400
_MOST_RESIZED = 100


def carry_over(
    old: Diagram, contents: Contents, pins: Pins, spare: tuple[float, float], loose: Iterable[Subject]
) -> tuple[Diagram, bool] | None:
    """The diagram with the change placed locally, and whether it is tidy; None if the change is too large for that.

    The boxes of `loose` are placed as if they were new, and `spare` is where those go that are joined to nothing.
    """
    if contents.wires is old.contents.wires:
        ends, old_boxes, old_wires = old.wire_table, np.arange(len(contents.faces)), np.arange(len(contents.wires))
    else:
        ends = wire_table(contents)
        old_boxes = _positions(old.contents.subjects, contents.subjects)
        old_boxes[[contents.box_of[each] for each in loose if each in contents.box_of]] = -1
        old_wires = _positions(old.contents.edges, contents.edges)
        found = np.flatnonzero(old_wires >= 0)
        moved = (old.wire_table[old_wires[found], :2] != old_boxes[ends[found, :2]]).any(axis=1)
        old_wires[found[moved]] = -1
    boxes = {subject: contents.box_of.get(subject, -1) for subject in pins}
    pinned = {box: pins[subject] for subject, box in boxes.items() if box >= 0 and contents.subjects[box] == subject}
    old_wires[np.isin(ends[:, :2], list(pinned)).any(axis=1)] = -1
    is_frame, unplaced = frame_mask(contents), old_boxes < 0
    if unplaced.sum() > _MOST_NEW_BOXES or (old_wires < 0).sum() > _MOST_NEW_WIRES or (unplaced & is_frame).any():
        return None
    sizes = np.fromiter(chain.from_iterable([face.size for face in contents.faces]), float).reshape(-1, 2)
    kept = ~(unplaced | is_frame)
    corners = old.geometry.boxes[old_boxes[kept]]
    if (np.abs(corners[:, 2:] - corners[:, :2] - sizes[kept]) > 0.5).any(axis=1).sum() > _MOST_RESIZED:
        return None
    amendment = Amendment(sizes, contents.wires, ends, contents.parents, is_frame, old_boxes, old_wires, pinned, spare)
    geometry, tidy = amend(old.geometry, amendment)
    new = Diagram(contents, geometry)
    new.wire_table = ends
    return new, tidy


def _positions(old: Sequence[Hashable], new: Sequence[Hashable]) -> Indices:
    position = dict(zip(old, range(len(old)), strict=True))
    return np.fromiter(map(position.get, new, repeat(-1)), np.int64, len(new))
