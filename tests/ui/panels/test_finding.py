"""The outline, search and summary panels, under real mouse and key events."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

import netwright
from netwright.analysis.groups import build_hierarchy
from netwright.graph import TensorType
from netwright.ui.panels.outline import OutlinePanel
from netwright.ui.panels.search import SearchPanel
from netwright.ui.panels.summary import SummaryPanel
from tests.analysis.scoped_models import decoder, document_of, step
from tests.models import odd


@pytest.fixture
def document():
    return decoder(3)


@pytest.fixture
def shown(qtbot, document):
    def show(kind):
        panel = kind()
        qtbot.addWidget(panel)
        panel.resize(900, 500)
        panel.show()
        panel.show_document(document)
        return settled(qtbot, panel)

    return show


def settled(qtbot, panel):
    qtbot.waitUntil(lambda: not panel.busy)
    return panel


def heard(signal):
    found = []
    signal.connect(found.append)
    return found


def click(qtbot, tree, item):
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(item).center())


def outline(panel, document, graph=None):
    panel.show_hierarchy(document, build_hierarchy(document.model, graph or document.graph))
    return panel


def texts(items):
    return [item.text(0) for item in items]


def test_the_outline_answers_clicks_and_keys(qtbot, shown, document):
    panel = outline(shown(OutlinePanel), document)
    activated = heard(panel.element_activated)
    assert texts(panel.tree.rows) == ["x", "mask", "model", "MatMul", "/head/MatMul:0"]
    click(qtbot, panel.tree, panel.tree.rows[1])
    qtbot.keyClick(panel.tree, Qt.Key.Key_Down)
    assert activated == [document.value("mask"), panel.tree.rows[2].entry]


def test_revealing_is_silent_and_outlasts_a_new_hierarchy(shown, document):
    panel = outline(shown(OutlinePanel), document)
    activated = heard(panel.element_activated)
    panel.reveal(document.node("/model/layers.2/attn/Constant"))
    outline(panel, document)
    current = panel.tree.currentItem()
    assert current.entry is document.node("/model/layers.2/attn/Reshape")
    assert texts(current.parent().rows) == ["Mul", "Add", "Softmax", "Reshape"]
    panel.reveal(None)
    assert panel.tree.selectedItems() == activated == []


def test_a_long_list_is_cut_into_stretches(shown):
    document = document_of([step(f"n{index}", "Relu", "x") for index in range(10_500)])
    panel = outline(shown(OutlinePanel), document)
    panel.reveal(document.node("n10234"))
    assert len(panel.tree.rows) == 5
    assert panel.tree.currentItem().entry is document.node("n10234")
    assert panel.tree.currentItem().parent().text(0) == "10,201 – 10,300"


def test_a_click_opens_a_subgraph(qtbot, shown):
    document = netwright.open(odd("capture"))
    panel = outline(shown(OutlinePanel), document)
    panel.graph_activated.connect(lambda graph: outline(panel, document, graph))
    holder = panel.tree.item_at([document.graph.nodes[0]])
    holder.setExpanded(True)
    assert sorted(texts(holder.rows)) == ["else_branch", "then_branch"]
    branch = holder.rows[0].entry
    click(qtbot, panel.tree, holder.rows[0])
    assert settled(qtbot, panel).tree.item_at([branch.nodes[0]])


@pytest.mark.parametrize("name", ["functions", "markup_in_names", "nonutf8_name", "unnamed", "map_seq"])
def test_odd_models_are_painted(qtbot, shown, name):
    document = netwright.open(odd(name))
    tree, search = outline(shown(OutlinePanel), document).tree, shown(SearchPanel)
    for row in tree.rows:
        row.setExpanded(True)
    search.show_document(document)
    search.field.setText("^")
    assert settled(qtbot, search).matches
    assert not tree.grab().isNull()
    assert not search.grab().isNull()


def test_typing_and_stepping(qtbot, shown):
    panel = shown(SearchPanel)
    changes, activated = heard(panel.matches_changed), heard(panel.match_activated)
    qtbot.keyClicks(panel.field, "softmax")
    qtbot.keyClick(panel.field, Qt.Key.Key_Return)  # before the matches are there
    matches = settled(qtbot, panel).matches
    qtbot.keyClick(panel.field, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert panel.count.text() == "3 of 3 matches"
    row = panel.results.visualRect(panel.results.model().index(1))
    qtbot.mouseClick(panel.results.viewport(), Qt.MouseButton.LeftButton, pos=row.center())
    assert activated == [matches[0], matches[2], matches[1]]
    selections = heard(panel.select_all_requested)
    qtbot.mouseClick(panel.select_all, Qt.MouseButton.LeftButton)
    assert changes == selections == [matches]
    with qtbot.waitSignal(panel.dismissed):
        qtbot.keyClick(panel.field, Qt.Key.Key_Escape)


def test_a_half_typed_chain_is_explained(qtbot, shown):
    panel = shown(SearchPanel)
    qtbot.keyClicks(panel.field, "Add >")
    assert "each side" in settled(qtbot, panel).message.plain
    qtbot.keyClicks(panel.field, " Softmax")
    assert len(settled(qtbot, panel).matches) == 3
    assert panel.message.isHidden()


def test_search_follows_edits_and_types_while_it_is_shown(qtbot, shown, document):
    panel = shown(SearchPanel)
    panel.field.setText("float16")
    panel.set_inferred_types({document.value("mask"): TensorType("float16")})
    assert len(settled(qtbot, panel).matches) == 1
    document.rename("table", "float16_table")
    assert len(settled(qtbot, panel).matches) == 2
    panel.hide()
    document.undo()
    assert (panel.busy, panel.matches) == (False, [])
    panel.show()
    assert len(settled(qtbot, panel).matches) == 1


def test_the_summary_counts_sorts_and_leads_on(qtbot, shown, document):
    panel = shown(SummaryPanel)
    assert [figure.text() for figure in panel.figures] == ["31", "448", "1.84 kB", "unknown"]
    panel.set_inferred_types({value: TensorType("float32", (1, 8)) for value in document.graph.values()})
    assert settled(qtbot, panel).figures[3].text() == "512"
    events = [heard(each) for each in (panel.operator_activated, panel.group_activated, panel.node_activated)]
    click(qtbot, panel.operators, panel.operators.topLevelItem(0))
    for row in panel.groups.rows:
        click(qtbot, panel.groups, row)
    assert events == [["MatMul"], ["/model"], [document.node("/head/MatMul")]]
    panel.operators.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert panel.operators.topLevelItem(0).text(0) == "Abs"
    panel.show_document(None)
    assert panel.operators.topLevelItemCount() == 0


@pytest.mark.parametrize("kind", [OutlinePanel, SearchPanel, SummaryPanel])
def test_a_hidden_panel_does_nothing_and_a_deleted_one_lets_go(qapp, document, kind):
    panel = kind()
    panel.show_document(document)
    assert not panel.busy
    panel.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    document.rename("x", "y")
    assert document.value("y")
