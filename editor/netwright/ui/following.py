"""Keeping the picture in step with the model, while moving as little of it as possible."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Set
from dataclasses import replace

from netwright.api import collector_paused
from netwright.edits.changes import Change
from netwright.errors import Error
from netwright.graph import Function, Node
from netwright.progress import Progress, ignore_progress
from netwright.ui.browser import Browser
from netwright.ui.diagram.adopting import after_edit
from netwright.ui.diagram.carrying import Pins, carry_over
from netwright.ui.diagram.contents import Contents
from netwright.ui.diagram.diagram import Diagram
from netwright.ui.diagram.faces import NodeFaces, Terminal, terminal_face
from netwright.ui.diagram.view import View

_QUICK_TO_LAY_OUT = 1500  # boxes
_QUICK_TO_GATHER = 5000  # nodes and boxes
_MOMENT = 0.07  # seconds for which an edit to more waits for its picture
_QUICK_TO_REFACE = 1000  # nodes; an edit to more does not wait for its picture
_REMEMBERED = 8


class Follower:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._model = browser.document.model
        self._step: object = None
        self._earlier: OrderedDict[object, tuple[Diagram, int]] = OrderedDict()
        """The picture as it was at recent steps of the history, so that undo puts everything back in its place."""
        self._arranged_in = -1
        """The layout in which the user has moved boxes."""
        self.pins: Pins = {}
        """Where the boxes of the edit that is being made are to go."""
        self.unplaced: Set[Node] = set()
        """The nodes that this edit is to place as if they were new."""

    def arrange(self, pins: Pins) -> None:
        """Move boxes, until the next layout."""
        browser = self._browser
        if carried := carry_over(browser.diagram, browser.diagram.contents, pins, (0, 0), ()):
            self._arranged_in = browser.layouts
            self._earlier.clear()
            browser.show(browser.view, carried[0], browser.canvas.camera)
        else:
            browser.failed.emit(Error("That many boxes cannot be moved at once."))

    def follow(self, change: Change) -> None:
        browser = self._browser
        self._earlier[self._step] = browser.diagram, browser.layouts
        self._step = browser.document.history.latest
        earlier, its_layout = self._earlier.pop(self._step, (browser.diagram, -1))
        if len(self._earlier) > _REMEMBERED:
            self._earlier.popitem(last=False)
        old_faces, touched = browser.faces, _touched(change)
        everything = not (change.cosmetic or change.nodes or change.values or change.rewired)  # as for a new opset
        if everything or any(isinstance(graph.root, Function) for graph in change.rewired):
            browser.faces = NodeFaces(self._model, old_faces.names, old_faces.attributes)
        else:
            browser.faces = old_faces.without(touched)
        for stops in browser.behind, browser.ahead:
            stops[:] = [stop for stop in stops if self._model.has_graph(stop.view.graph)]
        if not self._model.has_graph(browser.view.graph):
            browser.canvas.select([])
            browser.redraw(View(self._model.graph, horizontal=browser.view.horizontal), lambda new: None)
            return
        view = after_edit(browser.view, change, self._model)
        base = earlier if its_layout == browser.layouts else browser.diagram
        contents, is_large = None, len(touched) > _QUICK_TO_REFACE
        gathers = everything or is_large or view.graph in change.rewired
        if not (gathers or _constants_differ(change, old_faces, browser.faces)):
            contents = _refaced(browser.diagram.contents, change, touched, browser.faces)
        if browser.view.grouped and not view.grouped:
            browser.redraw(view)
        elif not browser.restart() and contents is not browser.diagram.contents:
            self._carry_over(view, base, contents, 0 if is_large else _MOMENT)
        browser.drop_stale_selection()

    def _carry_over(self, view: View, base: Diagram, contents: Contents | None, patience: float) -> None:
        browser, model, faces, pins = self._browser, self._model, self._browser.faces, self.pins
        unplaced = self.unplaced
        spare = browser.canvas.camera.area(browser.canvas.size()).center
        if pins:
            self._arranged_in = browser.layouts
        keep_untidy = self._arranged_in == browser.layouts or len(base.is_frame) > _QUICK_TO_LAY_OUT

        def carried(progress: Progress) -> tuple[Diagram, bool] | None:
            with collector_paused():
                return carry_over(base, contents or view.contents(model, faces, progress), pins, spare, unplaced)

        def show(result: tuple[Diagram, bool] | None) -> None:
            if result is None:  # so much has changed that the groups may have too
                browser.redraw(view.regrouped())
            elif result[1] or keep_untidy:
                browser.show(view, result[0], browser.canvas.camera)
            else:
                browser.redraw(view)

        if max(len(view.graph.nodes), len(base.is_frame)) <= _QUICK_TO_GATHER:
            show(carried(ignore_progress))
        else:
            browser.work(carried, show, lambda: self._carry_over(view, base, None, patience)).hurry(patience)


def _touched(change: Change) -> set[Node]:
    """The nodes whose boxes may say something else now."""
    nodes = set(change.nodes)
    for value in change.values:
        if value.producer is None or not value.producer.inputs:  # it may be, or have been, a row
            nodes.update(value.uses)
    for graph in change.rewired:
        while graph.owner:
            nodes.add(graph.owner)
            graph = graph.owner.graph
    return nodes


def _constants_differ(change: Change, old: NodeFaces, new: NodeFaces) -> bool:
    return any((old.constant(value) is None) != (new.constant(value) is None) for value in change.values)


def _refaced(contents: Contents, change: Change, touched: Iterable[Node], faces: NodeFaces) -> Contents:
    """The same boxes and wires, saying what is true now. If nothing differs, the very same object."""
    boxes = [contents.box_of[node] for node in touched if node in contents.box_of]
    boxes += (box for value in change.values for box in contents.terminals_of.get(value, ()))
    fresh = list(contents.faces)
    for box in boxes:
        subject = contents.subjects[box]
        if isinstance(subject, Node):
            fresh[box] = contents.shown.face(subject, faces)
        elif isinstance(subject, Terminal):
            fresh[box] = terminal_face(subject)
    return contents if fresh == contents.faces else replace(contents, faces=fresh)
