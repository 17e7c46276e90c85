import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence

from netwright.analysis.problems import Problem, Severity
from netwright.graph import Graph, Node
from netwright.ui.panels.problems import ProblemsPanel


def some_problems(count):
    graph = Graph("g")
    nodes = (Node(f"<b>n{index}</b>", "Relu", "", "", graph) for index in range(count))
    return [Problem(Severity.ERROR, "It is wrong.", graph, node) for node in nodes]


@pytest.fixture
def panel(qtbot):
    panel = ProblemsPanel()
    qtbot.addWidget(panel)
    panel.show()
    return panel


def test_it_says_what_state_the_check_is_in(panel):
    assert panel.status.plain == "Checking…"
    panel.show_problems([])
    assert panel.status.plain.startswith("No problems")
    panel.show_problems([], "It crashed.")
    assert panel.status.plain == "The check did not finish. It crashed."
    assert not panel.table.isVisible()
    panel.show_problems(some_problems(2))
    assert panel.status.plain.startswith("2 errors")
    assert panel.table.isVisible()


def test_a_click_or_enter_activates_a_problem(panel, qtbot):
    problems, activated, table = some_problems(3), [], panel.table
    panel.problem_activated.connect(activated.append)
    panel.show_problems(problems)
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualRect(table.model().index(1, 1)).center())
    qtbot.keyClick(table, Qt.Key_Down)
    qtbot.keyClick(table, Qt.Key_Return)
    assert activated == problems[1:]


def test_rows_are_copied_and_markup_stays_text(panel, qtbot):
    panel.show_problems(some_problems(2))
    for keys in QKeySequence.SelectAll, QKeySequence.Copy:
        qtbot.keySequence(panel.table, QKeySequence(keys))
    assert QGuiApplication.clipboard().text().splitlines() == [f"error: Relu <b>n{n}</b>: It is wrong." for n in (0, 1)]
    assert "&lt;b&gt;n0" in panel.table.model().index(0, 1).data(Qt.ToolTipRole)


def test_a_refresh_keeps_the_place(panel):
    problems = some_problems(10_000)
    panel.show_problems(problems)
    panel.table.selectRow(5000)
    place = panel.table.verticalScrollBar().value()
    panel.show_problems(problems[1:])
    assert panel.table.currentIndex().row() == 4999
    assert panel.table.verticalScrollBar().value() == place > 0
