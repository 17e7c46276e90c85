"""How a tab looks at its model, said in names, so that it carries over to another export of the model."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from netwright.analysis.groups import Group
from netwright.edits import references
from netwright.errors import Error
from netwright.graph import Graph, Model, Node, Value
from netwright.progress import ignore_progress
from netwright.ui.canvas.aiming import middle_first
from netwright.ui.canvas.camera import Camera
from netwright.ui.diagram.view import View

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

_MOST = 50  # selected elements, and landmarks


class Outlook:
    def __init__(self, tab: ModelTab) -> None:
        model, view, diagram = tab.document.model, tab.browser.view, tab.browser.diagram
        self._view = replace(view.regrouped(), only=None)
        self._graph = _refer(model, [view.graph])
        self._selection = _refer(model, tab.canvas.selection[-_MOST:])
        self._camera = camera = tab.canvas.camera
        boxes = middle_first(diagram, camera.area(tab.canvas.size()))
        self._landmarks = [
            (name, camera.position(*diagram.entry(box)))
            for box in boxes[:_MOST].tolist()
            if (name := _landmark(diagram.contents.subjects[box]))
        ]

    def view_of(self, model: Model) -> View:
        """Groups can have other keys in the new model, so those around the nodes on the screen are opened too."""
        found = _find(model, self._graph)
        if not found:
            return View(model.graph, horizontal=self._view.horizontal)
        view = replace(self._view, graph=found[0]).settled(model, ignore_progress)
        opened, seen = set(view.open_groups or ()), {name for name, _ in self._landmarks}
        for node in view.graph.nodes if view.grouped else ():
            group = view.group_of(node) if _landmark(node) in seen else None
            while group and group.parent:
                opened.add(group.key)
                group = group.parent
        return replace(view, open_groups=frozenset(opened)) if view.grouped else view

    def show_in(self, tab: ModelTab) -> None:
        """A box that both models have stays where it was on the screen."""
        diagram = tab.browser.diagram
        boxes = {_landmark(subject): box for box, subject in enumerate(diagram.contents.subjects)}
        if shared := [(boxes[name], at) for name, at in self._landmarks if name in boxes]:
            tab.canvas.look(Camera.holding(diagram.entry(shared[0][0]), shared[0][1], self._camera.scale))
        elif not self._landmarks:
            tab.canvas.look(self._camera)
        tab.canvas.select(_find(tab.document.model, self._selection))


def _landmark(subject: object) -> tuple[str, str] | None:
    if isinstance(subject, Group):
        return "group", subject.key
    if isinstance(subject, Node) and (output := next(filter(None, subject.outputs), None)):
        return "node", output.name
    return None


def _refer(model: Model, items: Iterable[object]) -> list[references.Reference]:
    found = []
    for item in items:
        if isinstance(item, Node | Value | Graph):
            with suppress(Error):
                found.append(references.refer(model, item))
    return found


def _find(model: Model, wanted: list[references.Reference]) -> list[Any]:
    found = []
    for reference in wanted:
        with suppress(Error):
            found.append(references.find(model, reference))
    return found
