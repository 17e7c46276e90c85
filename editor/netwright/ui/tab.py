"""One model in the window, from the start of its loading."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from netwright import api
from netwright.analysis.groups import Group
from netwright.edits.changes import Change
from netwright.edits.primitives import Primitive
from netwright.errors import Error
from netwright.graph import Graph, Node, Value
from netwright.layout import LayoutCache
from netwright.progress import Progress, portion
from netwright.text import printable
from netwright.ui.breadcrumbs import Breadcrumbs
from netwright.ui.browser import Browser
from netwright.ui.busy import BusyCard
from netwright.ui.canvas.minimap import Minimap
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Diagram
from netwright.ui.diagram.faces import NodeFaces
from netwright.ui.diagram.view import View, draw
from netwright.ui.examiner import Examiner
from netwright.ui.following import Follower
from netwright.ui.settings import Preferences
from netwright.ui.tasks import Task, run_task


class _Loaded(NamedTuple):
    document: api.Document
    faces: NodeFaces
    cache: LayoutCache
    view: View
    diagram: Diagram


class ModelTab(QWidget):
    """`document`, `browser`, `follower` and `examiner` exist once it is `ready`."""

    loaded = Signal()
    load_failed = Signal(object)
    failed = Signal(object)
    """Work in the background ended in this `Error`."""
    state_changed = Signal()
    """Something that the title, the actions or the panels depend on."""

    rewired = Signal()
    """An edit has changed the structure of the graph on the canvas."""

    document: api.Document
    browser: Browser
    follower: Follower
    examiner: Examiner

    def __init__(self, source: Path | api.Document, preferences: Preferences, flat: bool, title: str) -> None:
        """`title` names a model that has no file."""
        super().__init__()
        self._title = title
        self._given_path = source.absolute() if isinstance(source, Path) else None
        self.ready = False
        self.saving = False
        self.canvas = Canvas(self)
        self.minimap = Minimap(self.canvas)
        self.minimap.set_wanted(preferences.minimap)
        self.busy_card = BusyCard(self.canvas)
        self._breadcrumbs = Breadcrumbs(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._breadcrumbs)
        column.addWidget(self.canvas, 1)
        self.setFocusProxy(self.canvas)
        self._loading = run_task(
            self, lambda progress: _load(source, preferences, flat, progress), self._adopt, self._fail
        )
        self.busy_card.watch(self._loading, f"Opening {self.name}…")

    @property
    def path(self) -> Path | None:
        return self.document.path if self.ready else self._given_path

    @property
    def name(self) -> str:
        return printable(self.path.name) if self.path else self._title

    @property
    def modified(self) -> bool:
        return self.ready and self.document.modified

    @property
    def editable(self) -> bool:
        return self.ready and not self.saving

    @property
    def has_nodes_selected(self) -> bool:
        return any(isinstance(item, Node | Group) for item in self.canvas.selection)

    def apply(self, preferences: Preferences) -> None:
        self.minimap.set_wanted(preferences.minimap)
        if self.ready:
            self.browser.configure(preferences.horizontal, preferences.names, preferences.attributes)

    def shut(self) -> None:
        """Stop all work, and let the model's memory go."""
        self._loading.abandon()
        if self.ready:
            self.document.history.unsubscribe(self._follow_edit)
        self.deleteLater()
        gc.unfreeze()

    def selected_nodes(self) -> list[Node]:
        """Those of selected groups included."""
        nodes: list[Node] = []
        for item in self.canvas.selection:
            if isinstance(item, Node):
                nodes.append(item)
            elif isinstance(item, Group):
                nodes += filter(self.document.model.node_index.__contains__, item.nodes())
        return list(dict.fromkeys(nodes))

    def inspected(self) -> Node | Value | None:
        """What the inspector is to show."""
        item = self.canvas.selection[-1] if self.canvas.selection else None
        return item.value if isinstance(item, Edge) else item if isinstance(item, Node | Value) else None

    def _fail(self, error: Error) -> None:
        self.load_failed.emit(error)

    def _adopt(self, loaded: _Loaded) -> None:
        self.document = loaded.document
        self.browser = Browser(loaded.document, self.canvas, loaded.view, loaded.faces, loaded.cache)
        self.follower = Follower(self.browser)
        self.examiner = Examiner(loaded.document.model, self)
        self.ready = True
        self.browser.started.connect(self._watch_layout)
        self.browser.failed.connect(self.failed)
        self.browser.view_changed.connect(self._follow_view)
        self._breadcrumbs.graph_chosen.connect(self._enter)
        self.examiner.types_changed.connect(self._show_types)
        self.examiner.problems_changed.connect(self._show_problems)
        self.document.history.subscribe(self._follow_edit)
        self.browser.show(loaded.view, loaded.diagram, None)
        self.examiner.schedule()
        self.loaded.emit()

    def _enter(self, graph: Graph) -> None:
        self.browser.enter(graph)

    def _watch_layout(self, task: Task) -> None:
        if not self.saving:
            self.busy_card.watch(task, "Laying out…")

    def _follow_view(self) -> None:
        self._breadcrumbs.show_view(self.document.model, self.browser.view)
        self.state_changed.emit()

    def _follow_edit(self, primitives: Sequence[Primitive]) -> None:
        change = Change.of(primitives)
        self.examiner.follow(change)
        self.follower.follow(change)
        self._show_types()
        if self.browser.view.graph in change.rewired:
            self.rewired.emit()
        self.state_changed.emit()

    def _show_types(self) -> None:
        self.canvas.show_types(self.examiner.types)

    def _show_problems(self) -> None:
        """A problem inside a subgraph also marks the nodes around it."""
        marks: dict[str, list[Node | Value]] = {"error": [], "warning": []}
        for problem in self.examiner.problems or ():
            marked, graph = marks[problem.severity], problem.graph
            if element := problem.node or problem.value:
                marked.append(element)
            while graph.owner:
                marked.append(graph.owner)
                graph = graph.owner.graph
        self.canvas.mark(errors=marks["error"], warnings=marks["warning"])


def _load(source: Path | api.Document, preferences: Preferences, flat: bool, progress: Progress) -> _Loaded:
    with api.collector_paused():
        document = api.open(source, progress=portion(progress, 0, 0.3)) if isinstance(source, Path) else source
        faces, cache = NodeFaces(document.model, preferences.names, preferences.attributes), LayoutCache()
        view = View(document.graph, flat or None, preferences.horizontal)
        loaded = _Loaded(document, faces, cache, *draw(document.model, view, faces, cache, portion(progress, 0.3, 1)))
        gc.freeze()  # going through a large model stalls every later collection; closing the tab thaws it
    return loaded
