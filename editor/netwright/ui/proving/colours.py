"""Colours the boxes by an amount or by a diff, in place of their categories."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from PySide6.QtCore import QObject

from netwright.analysis.diff import Diff, Verb
from netwright.analysis.groups import Group
from netwright.graph import Node, Value
from netwright.ui.diagram.diagram import Item
from netwright.ui.proving.legend import Legend
from netwright.ui.tab import ModelTab

# All of them bear white text, and show on both themes' canvases.
RAMP = "#46689f", "#6d5aa8", "#a04a95", "#cb3d5e", "#e2590f"
VERBS = {Verb.ADDED: "#238a4a", Verb.CHANGED: "#c27803", Verb.REMOVED: "#cf3a3a"}
_RATIO = 4
"""Between the amounts of one colour and the next."""


class Amounts(NamedTuple):
    title: str
    parts: Mapping[Node, Mapping[Any, float]]
    """What makes up the amount of each node. A part that several nodes of a group share counts once."""
    text: Callable[[float], str]
    note: str = ""


class Colours(QObject):
    def __init__(self, tab: ModelTab) -> None:
        super().__init__(tab)
        self._tab = tab
        self._amounts: Amounts | None = None
        self.mode = ""
        self.legend = Legend(tab.canvas, self.clear)
        tab.browser.view_changed.connect(self._scale)

    def clear(self) -> None:
        self.mode, self._amounts = "", None
        self.legend.hide()
        if self._tab.canvas.tint:
            self._tab.canvas.show_tint(None)

    def show_amounts(self, mode: str, amounts: Amounts) -> None:
        self.mode, self._amounts = mode, amounts
        self._scale()

    def _scale(self) -> None:
        """The largest box of the picture gets the last colour, so that open groups and closed ones both tell."""
        amounts, diagram = self._amounts, self._tab.canvas.diagram
        if amounts is None or diagram is None:
            return

        def total(nodes: Iterable[Node]) -> float:
            return sum({key: part for node in nodes for key, part in amounts.parts.get(node, {}).items()}.values())

        boxes = (each for each, frame in zip(diagram.contents.subjects, diagram.is_frame, strict=True) if not frame)
        totals: dict[object, float] = {
            box: total(box.nodes() if isinstance(box, Group) else [box])
            for box in boxes
            if isinstance(box, Node | Group)
        }
        largest = max(totals.values(), default=0)
        limits = [largest / _RATIO**step for step in reversed(range(len(RAMP)))]

        def tint(item: Item) -> str | None:
            amount = totals.get(item)
            return RAMP[sum(amount > limit for limit in limits)] if amount else None

        self._tab.canvas.show_tint(tint)
        entries = [(colour, amounts.text(limit)) for colour, limit in zip(RAMP, limits, strict=True)]
        note = " ".join(filter(None, ["" if largest else "Nothing here has any.", amounts.note]))
        self.legend.explain(f"{amounts.title}, up to" if largest else amounts.title, entries if largest else [], note)

    def show_diff(self, verbs: Mapping[Node | Value, Verb], against: str) -> None:
        @cache
        def tint(item: Item) -> str | None:
            if not isinstance(item, Group):
                return VERBS[verbs[item]] if isinstance(item, Node | Value) and item in verbs else None
            found = {verbs[node] for node in item.nodes() if node in verbs}
            return VERBS[found.pop() if len(found) == 1 else Verb.CHANGED] if found else None

        self.mode, self._amounts = "diff", None
        self._tab.canvas.show_tint(tint)
        entries = [(colour, verb.title()) for verb, colour in VERBS.items()]
        removed = Verb.REMOVED in verbs.values()
        self.legend.explain(f"Against {against}", entries, "Red is next to a removed node." if removed else "")


def verbs_of(diff: Diff) -> dict[Node | Value, Verb]:
    """A weight colours the nodes that show it, and a change in a subgraph the nodes around it."""
    verbs: dict[Node | Value, Verb] = {change.near: Verb.REMOVED for change in diff.changes if change.near}
    for change in diff.changes:
        if (element := change.new) is None:
            continue
        if change.verb is Verb.ADDED and change.subject not in ("attribute", "metadata"):
            verbs[element] = Verb.ADDED
        else:
            verbs.setdefault(element, Verb.CHANGED)
        if change.subject == "weight" and isinstance(element, Value):
            for node in filter(None, (element.producer, *element.uses)):
                verbs.setdefault(node, Verb.CHANGED)
    for graph in {element.graph for element in verbs}:
        while graph.owner:
            verbs.setdefault(graph.owner, Verb.CHANGED)
            graph = graph.owner.graph
    return verbs
