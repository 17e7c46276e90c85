"""One model in the window, from the start of its loading."""

from __future__ import annotations

import gc
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from netwright import api
from netwright.analysis.groups import Group
from netwright.edits.changes import Change
from netwright.edits.history import Attendant
from netwright.edits.primitives import Primitive
from netwright.errors import Error
from netwright.graph import Graph, Model, Node, Value
from netwright.layout import LayoutCache
from netwright.progress import Progress, portion
from netwright.text import counted, printable
from netwright.ui.breadcrumbs import Breadcrumbs
from netwright.ui.browser import Browser
from netwright.ui.busy import BusyCard
from netwright.ui.canvas.minimap import Minimap
from netwright.ui.canvas.widget import Canvas
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Diagram
from netwright.ui.diagram.faces import NodeFaces
from netwright.ui.diagram.view import View, draw
from netwright.ui.editing.long_edit import WindowAttendant
from netwright.ui.examiner import Examiner
from netwright.ui.following import Follower
from netwright.ui.forms.boxes import dispose
from netwright.ui.settings import Preferences
from netwright.ui.tasks import Task, run_task

if TYPE_CHECKING:
    from netwright.recovery import Journal


ModelSource = Path | api.Document | Callable[[Progress], api.Document]


class Opening(NamedTuple):
    """What a tab is to show. The functions run on the worker that loads it."""

    source: ModelSource
    title: str
    """For a model that has no file."""
    prepare: Callable[[api.Document, Progress], Journal | None]
    view_of: Callable[[Model], View]


class _Loaded(NamedTuple):
    document: api.Document
    journal: Journal | None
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
    saved = Signal()
    unprotected = Signal(str)
    """The journal has stopped, for this reason. It is emitted on any thread."""
    closing = Signal()

    rewired = Signal()
    """An edit has changed the structure of the graph on the canvas."""

    document: api.Document
    browser: Browser
    follower: Follower
    examiner: Examiner

    def __init__(self, opening: Opening, preferences: Preferences) -> None:
        super().__init__()
        self._title = opening.title
        self._given_path = opening.source.absolute() if isinstance(opening.source, Path) else None
        self._notices: dict[str, QWidget] = {}
        self._change = Change()
        self.journal: Journal | None = None
        self.ready = False
        self.saving = False
        self.canvas = Canvas(self)
        self.minimap = Minimap(self.canvas)
        self.minimap.set_wanted(preferences.minimap)
        self.busy_card = BusyCard(self.canvas)
        self._breadcrumbs = Breadcrumbs(self)
        self._column = column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._breadcrumbs)
        column.addWidget(self.canvas, 1)
        self.setFocusProxy(self.canvas)
        self.loading = run_task(self, lambda progress: _load(opening, preferences, progress), self._adopt, self._fail)
        self.busy_card.watch(self.loading, f"Opening {self.name}…")
        self.unprotected.connect(self._show_unprotected)
        self.saved.connect(self._show_files)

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
        """Stop all work, and let go of the model."""
        self.closing.emit()
        self.loading.abandon()
        if self.journal:
            self.journal.close()
        if self.ready:
            self.document.history.attendant = Attendant()
            self.document.history.unsubscribe(self._note_change)
            self.document.history.unsubscribe(self._follow_edit)
        self.deleteLater()

    def show_notice(self, topic: str, text: str, choices: Mapping[str, Callable[[], object]] | None = None) -> None:
        """In place of the last one on `topic`. With no text, there is none."""
        if old := self._notices.pop(topic, None):
            dispose(old)
        if text:
            from netwright.ui.notice import Notice

            self._notices[topic] = Notice(self, text, choices or {})
            self._column.insertWidget(0, self._notices[topic])
            self._notices[topic].show()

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
        self.document, self.journal = loaded.document, loaded.journal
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
        self.document.history.attendant = WindowAttendant(self)
        self.document.history.subscribe(self._note_change, first=True)
        self.document.history.subscribe(self._follow_edit)
        self.browser.show(loaded.view, loaded.diagram, None)
        self.examiner.schedule()
        self._show_faults()
        self.loaded.emit()

    def _show_faults(self) -> None:
        faults = self.document.origin.faults
        others = f" So it is with {counted(len(faults) - 1, 'other data file')}." if len(faults) > 1 else ""
        advice = "The graph is whole, but these weights cannot be shown, run or saved elsewhere."
        self.show_notice("data", f"{faults[0]}{others} {advice}" if faults else "")

    def _show_files(self) -> None:
        """A save settles whatever was to be said about the files."""
        for topic in list(self._notices):
            self.show_notice(topic, "")
        self._show_faults()

    def _show_unprotected(self, reason: str) -> None:
        self.show_notice("journal", reason)

    def _enter(self, graph: Graph) -> None:
        self.browser.enter(graph)

    def _watch_layout(self, task: Task) -> None:
        if not self.saving:
            self.busy_card.watch(task, "Laying out…")

    def _follow_view(self) -> None:
        self._breadcrumbs.show_view(self.document.model, self.browser.view)
        self.state_changed.emit()

    def _note_change(self, primitives: Sequence[Primitive]) -> None:
        """Off the window's thread, since it takes as long as the edit is large."""
        self._change = Change.of(primitives)

    def _follow_edit(self, primitives: Sequence[Primitive]) -> None:
        change = self._change
        types = self.examiner.types
        self.examiner.follow(change)
        if self.examiner.types is types:  # the stored ones, which are also shown, may still have changed
            self._show_types()
        self.follower.follow(change)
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


def _document_of(source: ModelSource, progress: Progress) -> api.Document:
    if isinstance(source, Path):
        return api.open(source, progress=progress)
    return source if isinstance(source, api.Document) else source(progress)


def _load(opening: Opening, preferences: Preferences, progress: Progress) -> _Loaded:
    with api.collector_paused():
        document = _document_of(opening.source, portion(progress, 0, 0.3))
        journal = opening.prepare(document, portion(progress, 0.3, 0.4))
        faces, cache = NodeFaces(document.model, preferences.names, preferences.attributes), LayoutCache()
        view = opening.view_of(document.model)
        drawn = draw(document.model, view, faces, cache, portion(progress, 0.4, 1))
        gc.freeze()  # going through a large model stalls every later collection; see `sweeping`
    return _Loaded(document, journal, faces, cache, *drawn)
