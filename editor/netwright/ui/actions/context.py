"""What each context menu offers, by the actions' names. A line parts the groups, and what is disabled is left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from netwright.analysis.groups import Group
from netwright.graph import Node
from netwright.ui.diagram.diagram import Item

Place = Literal["canvas", "history", "tab"]
Offer = tuple[tuple[str, ...], ...]

_CLIPBOARD = ("Cut", "Copy", "Duplicate", "Delete", "Delete and Bridge")

BACKGROUND: Offer = (
    ("Add Node", "Add Input", "Paste", "Select All"),
    ("Go Up a Level", "Clear Highlight", "Open All Groups", "Close All Groups"),
    ("Fit", "Re-layout", "Export Picture"),
)
NODE: Offer = (
    ("Go Inside", "Add Node", "Change Operator", "Mark as Output"),
    _CLIPBOARD,
    ("Highlight Upstream", "Highlight Downstream", "Show Actual Values", "Copy Name"),
)
VALUE: Offer = (
    ("Go to Producer", "Go to Consumer", "Show Actual Values", "Copy Name"),
    ("Add Node", "Add a Branch", "Replace Uses by Another Value", "Delete"),
    ("Mark as Output", "Cut Here, as an Input"),
)
SEVERAL: Offer = (
    ("Open or Close Group", "Fit Selection", "Show Only the Neighbourhood"),
    _CLIPBOARD,
    ("Change Operator", "Replace Selection by an Operator", "Mark as Output"),
    ("Extract", "Export Picture of Selection"),
)
HISTORY: Offer = (("Undo", "Redo"), ("Save Edits as a Recipe", "Copy Edits as Python", "Apply a Recipe"))
TAB: Offer = (("Save", "Save As", "Copy the File's Path"), ("Close", "Close Other Tabs"))


def offer_for(place: Place, selection: Sequence[Item]) -> Offer:
    if place != "canvas":
        return HISTORY if place == "history" else TAB
    if not selection:
        return BACKGROUND
    if len(selection) > 1 or isinstance(selection[0], Group):
        return SEVERAL
    return NODE if isinstance(selection[0], Node) else VALUE
