import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import netwright
from netwright.ui import theme
from netwright.ui.canvas.labels import Labels
from netwright.ui.canvas.tooltips import tooltip_for
from netwright.ui.diagram.diagram import Hit
from tests.benchmarks.make_llm import Decoder
from tests.models import odd
from tests.ui.user import CTRL, LEFT, SHIFT, wait

NOWHERE = QPoint(15, 300)


@pytest.fixture
def decoder(user):
    return user.open(netwright.load(Decoder(16, None).build(12).SerializeToString()))


def group(user, title):
    return user.diagram.contents.subjects[user.titles().index(title)]


def test_weights_and_small_constants_are_rows(user, sample):
    faces = {face.title: [row[:2] for row in face.rows] for face in user.diagram.contents.faces}
    assert faces["Reshape"] == [("shape", "= [0, -1]")]
    assert faces["Gemm"] == [("B", "10×16"), ("C", "10")]


def test_a_box_has_the_colour_of_its_category(user, sample):
    at = user.where(user.node("Softmax")) + QPoint(0, 10)
    assert user.canvas.grab().toImage().pixelColor(at) == theme.current().category["activation"]


def test_clicks_select_and_never_move_the_view(user, sample):
    camera, relu, add = user.canvas.camera, user.node("Relu"), user.node("Add")
    user.click(relu)
    user.click(add, CTRL)
    assert user.canvas.selection == (relu, add)
    user.click(relu, CTRL)
    assert user.selected is add
    user.click(user.edge_into(add, 0))
    assert user.selected == user.edge_into(add, 0)
    user.click(NOWHERE)
    assert (user.canvas.selection, user.canvas.camera) == ((), camera)


def test_both_edges_from_one_value_into_one_node_can_be_picked(user):
    user.open(odd("two_components"))
    for port in 0, 1:
        user.click(user.edge_into(user.node("Mul"), port))
        assert user.selected.port == port


def test_a_rubber_band_selects_what_it_touches(user, sample):
    user.drag(user.where(user.node("Relu")) - QPoint(150, 0), user.node("MaxPool"), SHIFT)
    assert user.canvas.selection == (user.node("Relu"), user.node("MaxPool"))


def test_panning_by_drag_wheel_trackpad_and_keys(user, sample):
    relu = user.node("Relu")
    start = user.where(relu)
    user.drag(NOWHERE, NOWHERE + QPoint(40, 30))
    user.wheel(1, NOWHERE)
    user.wheel(0, NOWHERE, pixels=QPoint(-7, 5))
    user.press("Left")
    assert (user.where(relu) - start - QPoint(40 - 7 + 80, 30 + 120 + 5)).manhattanLength() <= 2
    for _ in range(50):
        user.wheel(-5, NOWHERE)
    assert len(user.diagram.box_extents.touching(user.canvas.camera.area(user.canvas.size())))


def test_zoom_holds_the_point_under_the_cursor(user, sample):
    at = QPointF(user.where(user.node("Add")))
    point, scale = user.canvas.camera.point(at), user.canvas.camera.scale
    user.wheel(2, at, CTRL)
    device, pinch = QPointingDevice.primaryPointingDevice(), Qt.NativeGestureType.ZoomNativeGesture
    QApplication.sendEvent(user.canvas, QNativeGestureEvent(pinch, device, 2, at, at, at, 0.5, QPointF()))
    assert user.canvas.camera.scale == pytest.approx(scale * 1.2**2 * 1.5)
    assert user.canvas.camera.point(at) == pytest.approx(point)


def test_fit_shows_everything_and_far_views_are_painted(user, decoder):
    user.press("Ctrl+G", "F")
    seen = user.canvas.camera.area(user.canvas.size())
    assert len(user.diagram.box_extents.touching(seen)) == len(user.titles()) > 500
    image, paper = user.canvas.grab().toImage(), theme.current().color["canvas"]
    for box in range(0, len(user.titles()), 25):
        at = user.canvas.camera.position(*user.diagram.area(box).center).toPoint()
        assert any(image.pixelColor(at + QPoint(dx, dy)) != paper for dx in (-1, 0, 1) for dy in (-1, 0, 1))


def test_the_minimap_moves_the_view(user, decoder):
    user.press("Ctrl+G")
    minimap = user.tab.minimap
    QTest.mouseClick(minimap, LEFT, pos=minimap.rect().center())
    assert user.canvas.camera.area(user.canvas.size()).center[1] == pytest.approx(
        user.diagram.bounds.center[1], rel=0.02
    )


def test_arrow_keys_walk_the_graph_and_retrace_a_fork(user, sample):
    user.click(user.node("Conv", 2))
    user.press("Down")
    assert user.selected is user.node("Add")
    user.press("Up", "Up")
    assert user.selected is user.node("LeakyRelu")


def test_two_double_clicks_reach_an_attention_block_with_the_view_held_still(user, decoder):
    fold = group(user, "layers ×12")
    before = user.canvas.camera.position(*user.diagram.entry(user.diagram.contents.box_of[fold]))
    user.double_click(fold)
    after = user.canvas.camera.position(*user.diagram.entry(user.diagram.contents.box_of[fold]))
    assert (after - before).manhattanLength() < 1
    assert "Softmax" not in user.titles()
    user.double_click(group(user, "self_attn"))
    assert user.titles().count("Softmax") == 1
    user.press("Return")
    assert "Softmax" not in user.titles()


def test_search_marks_all_matches_and_opens_the_groups_around_one(user, decoder):
    user.press("Ctrl+F")
    user.type("Add > Softmax", enter=False)
    wait(lambda: len(user.canvas.marks.matches) == 24)
    user.press("Return")
    assert [node.op_type for node in user.canvas.selection] == ["Add", "Softmax"]
    assert user.canvas.rect().contains(user.where(user.canvas.selection[1]))
    user.press("Escape")
    assert not user.canvas.marks.matches


def test_hiding_shape_arithmetic_and_left_to_right(user, decoder):
    user.press("Ctrl+G", "Ctrl+Shift+H", "Ctrl+Shift+L")
    assert "Shape" not in user.titles()
    assert user.diagram.bounds.width > user.diagram.bounds.height
    user.tab.browser.reveal([user.node("Shape")])
    user.settle()
    assert user.canvas.rect().contains(user.where(user.selected))


def test_the_direction_stays_when_the_graph_on_show_is_removed(user):
    document = user.open(odd("capture"))
    user.window.prefer(horizontal=True)
    user.settle()
    condition = user.node("If")
    user.tab.browser.enter(condition.subgraphs[0])
    user.settle()
    document.remove([condition])
    user.settle()
    assert user.tab.browser.view.graph is document.graph
    assert user.diagram.geometry.horizontal


def test_going_into_a_subgraph_and_back(user):
    document = user.open(odd("capture"))
    camera, condition = user.canvas.camera, user.node("If")
    user.double_click(user.where(condition, row=1))
    assert user.tab.browser.view.graph is condition.attribute("then_branch").value
    assert [(face.title, face.note) for face in user.diagram.contents.faces if face.title == "x"] == [
        ("x", "from outside")
    ]
    user.press("Alt+Left")
    assert (user.tab.browser.view.graph, user.canvas.camera, user.selected) == (document.graph, camera, condition)
    user.press("Alt+Right")
    assert "Add" in user.titles()
    user.press("Alt+Up")
    assert user.selected is condition


def test_going_into_a_function(user):
    document = user.open(odd("functions"))
    user.double_click(user.node("F", 1))
    assert user.tab.browser.view.graph is document.model.functions[1]


def test_jumping_along_an_edge(user, sample):
    edge = user.edge_into(user.node("Add"), 0)
    user.click(edge)
    user.command("go to producer")
    assert user.selected is user.node("MaxPool")
    user.press("Alt+Left")
    assert user.selected == edge


def test_upstream_and_neighbourhood(user, sample):
    user.click(user.node("MaxPool"))
    user.press("[")
    marked = user.diagram.locate(user.canvas.marks.emphasis).boxes
    assert {user.titles()[box] for box in marked} == {"image", "Conv", "Relu", "MaxPool"}
    user.click(user.node("Softmax"))
    user.press("N")
    assert set(user.titles()) == {"Softmax", "Gemm", "Reshape", "GlobalAveragePool", "scores", "block.add"}
    user.press("Alt+Left")
    assert "image" in user.titles()


def test_every_edge_gets_a_shape_and_an_edit_takes_stale_ones_away_at_once(user, sample):
    def labels():
        return [label.text for label in Labels(user.diagram, user.canvas.inferred).within(user.diagram.bounds)]

    user.examined()
    assert len(labels()) == len(user.diagram.values)
    sample.set_attribute(user.node("MaxPool"), "strides", [4, 4])
    assert "batch×16×16×16" not in labels()
    user.examined()
    assert "batch×16×8×8" in labels()


def test_the_context_menu_offers_what_suits_the_thing_under_it(user, sample):
    at = user.where(user.edge_into(user.node("Relu")))
    QApplication.sendEvent(user.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    menu = QApplication.activePopupWidget()
    texts = [action.text().replace("&", "") for action in menu.actions()]
    menu.close()
    assert "Go to Producer" in texts
    assert "Highlight Upstream" not in texts


def test_markup_in_a_tooltip_stays_text():
    node = netwright.open(odd("markup_in_names")).graph.nodes[0]
    assert "<img" not in tooltip_for(Hit(node), {})
    assert "&lt;b&gt;" in tooltip_for(Hit(node.outputs[0]), {})
