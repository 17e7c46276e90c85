"""The panels around the canvas, kept in step with the current tab."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QMetaObject, QObject, QPoint, Qt, QTimer, Signal, SignalInstance
from PySide6.QtWidgets import QSplitter, QWidget

from netwright.analysis.groups import Group, Hierarchy, build_hierarchy
from netwright.graph import Graph, Node, Tensor, Value
from netwright.ui.diagram.contents import Edge
from netwright.ui.forms.boxes import focus_first, tab_stops
from netwright.ui.forms.menus import on_row_menu
from netwright.ui.panels.inspector import Inspector
from netwright.ui.panels.outline import OutlinePanel
from netwright.ui.panels.shelf import Shelf
from netwright.ui.settings import Arrangement
from netwright.ui.tab import ModelTab
from netwright.ui.tasks import Task, run_task

if TYPE_CHECKING:
    from netwright.analysis.problems import Problem
    from netwright.analysis.search import Match
    from netwright.ui.panels.search import SearchPanel
    from netwright.ui.tensors import TensorView

OUTLINE, SEARCH, OPERATORS = "Outline", "Search", "Operators"
PROBLEMS, HISTORY, WEIGHTS, TENSOR, SUMMARY = "Problems", "History", "Weights", "Tensor", "Summary"

_SIDE_WIDTHS = 250, 340


class Workspace(QSplitter):
    """Each panel but the outline and the inspector is imported and built when it is first opened."""

    followed = Signal(object)
    """The `ModelTab` that the panels now show, or None."""
    history_menu_requested = Signal(QPoint)

    def __init__(self, parent: QWidget, center: QWidget) -> None:
        super().__init__(parent, handleWidth=1, childrenCollapsible=False)
        self._tab: ModelTab | None = None
        self._connections: list[QMetaObject.Connection] = []
        self._outlined: tuple[Graph | None, Hierarchy | None] = None, None
        self._outlining: Task | None = None
        self._outline_timer = QTimer(self, singleShot=True, interval=200)
        self._outline_timer.timeout.connect(self._rebuild_outline)
        self.outline = OutlinePanel()
        self.side = Shelf(
            self,
            "Side panels",
            {OUTLINE: lambda: self.outline, SEARCH: self._make_search, OPERATORS: self._make_palette},
            folding=False,
        )
        self.side.open(OUTLINE)
        self.middle = QSplitter(Qt.Orientation.Vertical, self, handleWidth=1, childrenCollapsible=False)
        self.middle.addWidget(center)
        makers = {
            PROBLEMS: self._make_problems,
            HISTORY: self._make_history,
            WEIGHTS: self._make_weights,
            TENSOR: self._make_tensor_view,
            SUMMARY: self._make_summary,
        }
        self.bottom = Shelf(self.middle, "Bottom panels", makers, folding=True)
        self.inspector = Inspector(self)
        self.inspector.setMinimumWidth(280)
        self.setStretchFactor(1, 1)
        self.middle.setStretchFactor(0, 1)
        self.setSizes([_SIDE_WIDTHS[0], 600, _SIDE_WIDTHS[1]])
        self._bottom_height = Arrangement.bottom_height
        self.bottom.folding_changed.connect(self._share_height)
        self.middle.splitterMoved.connect(self._note_height)
        self.outline.menu_requested.connect(self._show_menu)
        for panel in self.outline, self.inspector:
            panel.element_activated.connect(self.reveal)
            panel.graph_activated.connect(self._enter)
        self.inspector.tensor_activated.connect(self._open_tensor)

    @property
    def search(self) -> SearchPanel:
        return cast("SearchPanel", self.side.page(SEARCH))

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(
            not self.side.isHidden(), not self.inspector.isHidden(), self.bottom.current, self._bottom_height
        )

    def arrange(self, arrangement: Arrangement) -> None:
        """The bottom panel only gets its room, so that the first picture does not wait for it. See `fill_bottom`."""
        self.side.setHidden(not arrangement.side)
        self.inspector.setHidden(not arrangement.inspector)
        self._bottom_height = arrangement.bottom_height
        self.bottom.make_room_for(arrangement.bottom)

    def fill_bottom(self) -> None:
        if self.bottom.current:
            self.bottom.open(self.bottom.current)

    def focus_side(self, name: str) -> None:
        self.side.show()
        focus_first(self.side.open(name))

    def focus_inspector(self) -> None:
        self.inspector.show()
        focus_first(self.inspector)

    def focus_bottom(self) -> None:
        self.bottom.bar.setFocus()  # for a page that has nothing to take it
        focus_first(self.bottom.open(self.bottom.current or PROBLEMS))

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Panel by panel. Qt would go by when each widget was made."""
        parts = self.side, self.middle.widget(0), self.bottom, self.inspector
        stops = [stop for part in filter(None, parts) for stop in tab_stops(part)]
        focused = self.window().focusWidget()
        if focused not in stops:
            return super().focusNextPrevChild(forward)
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)].setFocus(reason)
        return True

    def follow(self, tab: ModelTab | None) -> None:
        """Show the model of `tab`, which is ready, or none."""
        if tab is self._tab:
            return
        for connection in self._connections:
            QObject.disconnect(connection)
        if self._tab:
            self._tab.canvas.mark(matches=())
        self._tab, self._connections, self._outlined = tab, [], (None, None)
        self.outline.show_document(None)
        for name, page in (*self.side.pages.items(), *self.bottom.pages.items()):
            self._introduce(name, page)
        if tab:
            links: list[tuple[SignalInstance, Callable[..., None]]] = [
                (tab.canvas.selection_changed, self._follow_selection),
                (tab.browser.view_changed, self._show_outline),
                (tab.browser.value_opened, self.open_value),
                (tab.browser.view_changed, self._show_selection),
                (tab.state_changed, self._show_operators),
                (tab.browser.node_opened, self._fill_in),
                (tab.rewired, self._outline_timer.start),
                (tab.examiner.types_changed, self._show_types),
                (tab.examiner.problems_changed, self._show_problems),
            ]
            self._connections = [signal.connect(slot) for signal, slot in links]
        self._show_outline()
        self._show_selection()
        self._show_types()
        self._show_problems()
        self.followed.emit(tab)

    def reveal(self, element: Node | Value | Group) -> None:
        if self._tab and isinstance(element, Group):
            self._tab.browser.reveal_group(element)
        elif self._tab:
            self._tab.browser.reveal([element])

    def _show_menu(self, subject: Node | Value | Group | Match, at: QPoint) -> None:
        """A row has the menu that it has on the canvas, where it is selected first."""
        if self._tab:
            show = partial(self._tab.canvas.menu_requested.emit, at)
            if isinstance(subject, Group):
                self._tab.browser.reveal_group(subject, show)
            else:
                self._tab.browser.reveal([subject] if isinstance(subject, Node | Value) else subject.elements, show)

    def start_search(self, query: str | None = None) -> None:
        self.side.show()
        self.side.open(SEARCH)
        if query is not None:
            self.search.field.setText(query)
        self.search.focus_field()

    def open_value(self, value: Value, user: Node | None = None) -> None:
        if self._tab:
            cast("TensorView", self.bottom.open(TENSOR)).show_value(self._tab.document, value, user)

    def _open_tensor(self, tensor: Tensor, title: str) -> None:
        """A weight opens as the value that it is, so that it can be edited."""
        if not self._open_inspected_weight(lambda each: each is tensor):
            cast("TensorView", self.bottom.open(TENSOR)).show_tensor(tensor, title)

    def _open_inspected_weight(self, wanted: Callable[[Tensor], bool]) -> bool:
        assert self._tab
        element = self._tab.inspected()
        user = element if isinstance(element, Node) else None
        for value in (*user.inputs, *user.outputs) if user else (element,):
            if isinstance(value, Value) and (tensor := self._tab.browser.faces.constant(value)) and wanted(tensor):
                self.open_value(value, user if user and value in user.inputs else None)
                return True
        return False

    def _fill_in(self) -> None:
        self.inspector.show()
        self.inspector.focus_open_input()

    def _enter(self, graph: Graph) -> None:
        if self._tab:
            self._tab.browser.enter(graph)

    def _share_height(self) -> None:
        total = self.middle.height() if self.isVisible() else self.screen().availableSize().height()
        height = min(self._bottom_height, 2 * total // 3) if self.bottom.current else self.bottom.maximumHeight()
        self.middle.setSizes([total - height, height])

    def _note_height(self) -> None:
        if self.bottom.current:
            self._bottom_height = self.bottom.height()

    def _introduce(self, name: str, page: Any) -> QWidget:
        """Tell a page which model is current."""
        if name == TENSOR:
            page.clear()
        elif name == OPERATORS:
            page.show_tab(self._tab)
        elif name in (SEARCH, HISTORY, WEIGHTS, SUMMARY):
            page.show_document(self._tab.document if self._tab else None)
        if name in (SEARCH, SUMMARY) and self._tab:
            page.set_inferred_types(self._tab.examiner.types)
        if name == PROBLEMS and self._tab:
            page.show_problems(self._tab.examiner.problems, self._tab.examiner.note)
        return cast(QWidget, page)

    def _show_selection(self) -> None:
        tab = self._tab
        element = tab.inspected() if tab else None
        if tab is None:
            self.inspector.show_element(None, None)
            return
        graph = tab.browser.view.graph
        nodes = tab.selected_nodes()
        if len(nodes) > 1:
            self.inspector.show_nodes(tab.document, nodes)
        else:
            self.inspector.show_element(tab.document, element or (None if graph is tab.document.graph else graph))
        item = tab.canvas.selection[-1] if tab.canvas.selection else None
        self.outline.reveal(item.value if isinstance(item, Edge) else item)

    def _follow_selection(self) -> None:
        self._show_selection()
        if self.bottom.current == TENSOR:
            self._open_inspected_weight(lambda tensor: True)

    def _show_types(self) -> None:
        if self._tab:
            pages: list[Any] = [self.inspector, self.side.pages.get(SEARCH), self.bottom.pages.get(SUMMARY)]
            for page in filter(None, pages):
                page.set_inferred_types(self._tab.examiner.types)

    def _show_problems(self) -> None:
        self.bottom.set_count(PROBLEMS, len(self._tab.examiner.problems or ()) if self._tab else 0)
        if PROBLEMS in self.bottom.pages:
            self._introduce(PROBLEMS, self.bottom.pages[PROBLEMS])

    def _show_outline(self) -> None:
        if self._tab and self._tab.browser.view.graph is not self._outlined[0]:
            view = self._tab.browser.view
            self._outlined = view.graph, None
            if view.hierarchy and not self._tab.document.history.steps:
                self._set_outline(view.hierarchy)
            else:
                self._outline_timer.start()

    def _rebuild_outline(self) -> None:
        if self._outlining:
            self._outlining.abandon()
        if self._tab:
            tab, model, graph = self._tab, self._tab.document.model, self._tab.browser.view.graph

            def built(hierarchy: Hierarchy) -> None:
                if tab is self._tab and graph is self._outlined[0]:
                    self._set_outline(hierarchy)

            self._outlining = run_task(
                tab, lambda progress: build_hierarchy(model, graph, progress), built, tab.failed.emit
            )

    def _set_outline(self, hierarchy: Hierarchy) -> None:
        assert self._tab
        self._outlined = self._outlined[0], hierarchy
        self.outline.show_hierarchy(self._tab.document, hierarchy)

    def _make_palette(self) -> QWidget:
        from netwright.ui.editing.palette import OperatorPalette

        return self._introduce(OPERATORS, OperatorPalette())

    def _show_operators(self) -> None:
        if OPERATORS in self.side.pages:
            self._introduce(OPERATORS, self.side.pages[OPERATORS])

    def _make_search(self) -> QWidget:
        from netwright.ui.panels.search import SearchPanel

        panel = SearchPanel()
        panel.matches_changed.connect(self._mark_matches)
        panel.match_activated.connect(self._reveal_match)
        panel.select_all_requested.connect(self._select_matches)
        panel.menu_requested.connect(self._show_menu)
        panel.dismissed.connect(self._leave_search)
        return self._introduce(SEARCH, panel)

    def _mark_matches(self, matches: Sequence[Match]) -> None:
        if self._tab:
            self._tab.canvas.mark(matches=[element for match in matches for element in match.elements])
            self._tab.state_changed.emit()

    def _reveal_match(self, match: Match) -> None:
        if self._tab:
            self._tab.browser.reveal(match.elements)

    def _select_matches(self, matches: Sequence[Match]) -> None:
        if self._tab:
            self._tab.canvas.select(element for match in matches for element in match.elements)
            self._tab.canvas.setFocus()

    def _leave_search(self) -> None:
        self.side.open(OUTLINE)
        if self._tab:
            self._tab.canvas.mark(matches=())
            self._tab.canvas.setFocus()

    def _make_problems(self) -> QWidget:
        from netwright.ui.panels.problems import ProblemsPanel

        panel = ProblemsPanel()
        panel.problem_activated.connect(self._reveal_problem)
        return self._introduce(PROBLEMS, panel)

    def _reveal_problem(self, problem: Problem) -> None:
        if element := problem.node or problem.value:
            self.reveal(element)
        else:
            self._enter(problem.graph)

    def _make_history(self) -> QWidget:
        from netwright.ui.panels.history import HistoryPanel

        panel = HistoryPanel()
        on_row_menu(panel, lambda index, at: self.history_menu_requested.emit(at))
        return self._introduce(HISTORY, panel)

    def _make_weights(self) -> QWidget:
        from netwright.ui.panels.weights import WeightsPanel

        panel = WeightsPanel()
        panel.value_selected.connect(self.reveal)
        panel.value_activated.connect(self.open_value)
        return self._introduce(WEIGHTS, panel)

    def _make_tensor_view(self) -> QWidget:
        from netwright.ui.tensors import TensorView

        return TensorView()

    def _make_summary(self) -> QWidget:
        from netwright.ui.panels.summary import SummaryPanel

        panel = SummaryPanel()
        panel.node_activated.connect(self.reveal)
        panel.group_activated.connect(self._reveal_group)
        panel.operator_activated.connect(self._find_operator)
        return self._introduce(SUMMARY, panel)

    def _reveal_group(self, key: str) -> None:
        """The summary's groups are those of the main graph."""
        assert self._tab
        browser = self._tab.browser

        def reveal() -> None:
            hierarchy = browser.view.hierarchy or self._outlined[1]
            groups = hierarchy.groups() if hierarchy else ()
            if group := next((each for each in groups if each.key == key), None):
                browser.reveal_group(group)

        browser.enter(self._tab.document.graph, reveal)

    def _find_operator(self, operator: str) -> None:
        self.start_search(f"op:{operator}")
