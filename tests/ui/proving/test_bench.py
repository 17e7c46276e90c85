import subprocess
import sys
import threading

import numpy as np
import onnx
import pytest
from onnx import helper
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from netwright.analysis.diff import Verb
from netwright.errors import RunError
from netwright.ui import proving
from netwright.ui.proving.colours import RAMP, VERBS
from tests.analysis.libraries import build_library, scaling
from tests.layered import WIDTH, layered
from tests.models import floats, make_model, odd, run
from tests.ui.user import LEFT, wait


@pytest.fixture
def document(user, tmp_path):
    onnx.save(layered(range(2)), tmp_path / "m.onnx")
    return user.open(tmp_path / "m.onnx")


def page(user, name):
    assert user.window.panels.bottom.current == name
    return user.window.panels.bottom.pages[name]


def click_row(user, name, row):
    table = page(user, name).table
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 1)).center())
    user.settle()


def test_launching_imports_none_of_it():
    code = "import sys, netwright.ui.window; print(*(m for m in sys.modules if 'proving.' in m or '.running' in m))"
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()


def test_sizes_are_asked_once_and_an_edge_shows_its_values_until_an_edit(user, document):
    user.will_type("3")
    user.press("F5")
    user.press("F5")
    assert page(user, "Run").report.rows[0].cells[:3] == ("Output", "y", "float32[3, 72]")
    user.command("Fit")
    user.click(user.where(user.edge_into(document.node("leaky1"))))
    model, view = layered(range(2)), page(user, "Tensor")
    model.graph.output.append(floats("m1", None))
    expected = run(model, **proving.current_bench(user.window).probe.run.inputs)[1]
    np.testing.assert_allclose(view.table.sheet.tensor.numpy(), expected, atol=1e-5)
    document.set_attribute("leaky0", "alpha", 0.5)
    report = user.window.panels.bottom.pages["Run"].report
    assert (view.table.sheet, report.headline, report.rows) == (
        None,
        "Out of date. The model has been edited since.",
        (),
    )


def test_an_edit_during_a_run_drops_it(user, document):
    user.will_type("1")
    user.press("F5")
    bench = proving.current_bench(user.window)
    bench.run()
    document.set_attribute("leaky0", "alpha", 0.5)
    user.settle()
    assert (bench.probe.run, page(user, "Run").report.rows) == (None, ())


def test_an_edit_that_is_taken_back_keeps_the_results_and_restarts_the_work(user, document):
    user.will_type("1")
    user.press("F5")
    bench, node = proving.current_bench(user.window), document.node("leaky0")
    report, ran = bench.reports["Run"], threading.Event()
    compare = document.compare

    def first_compare(**options):  # what a worker makes of a half-edited model
        del document.compare
        ran.set()
        raise RunError("Nothing produces m0.")

    document.compare = first_compare
    bench.compare()
    assert ran.wait(10)
    bench.probe.show(node.outputs[0])
    document.history.announce_no_change()
    user.settle()
    assert bench.reports["Compare"].headline == compare().verdict() == "The output is identical."
    assert bench.reports["Run"] is report
    wait(lambda: user.window.panels.bottom.pages["Tensor"].table.sheet)


def test_a_library_is_chosen_in_the_dialog(user, tmp_path):
    library = build_library(tmp_path, 3)
    onnx.save(scaling(), tmp_path / "custom.onnx")
    user.open(tmp_path / "custom.onnx")
    user.press("F5")
    assert user.selected.name == "scale"

    def choose(dialog):
        dialog.library.set_path(library)
        QTest.mouseClick(dialog.run_button, LEFT)

    user.will(choose)
    user.press("Shift+F5")
    run = proving.current_bench(user.window).probe.run
    np.testing.assert_allclose(run.outputs["y"], 1 - 3 * run.inputs["x"], rtol=1e-6)


def test_a_file_gives_an_input_and_the_first_nan_is_found(user, document, tmp_path):
    np.save(tmp_path / "x.npy", np.full((2, WIDTH), np.nan))

    def choose(dialog):
        dialog.files[document.value("x")].set_path(tmp_path / "x.npy")
        QTest.mouseClick(dialog.run_button, LEFT)

    user.will(choose)
    user.press("Shift+F5")
    assert page(user, "Run").report.rows[0].cells[2:] == ("float32[2, 72]", "144 NaN")
    QTest.mouseClick(page(user, "Run").links["First NaN"], LEFT)
    user.settle()
    assert user.selected is document.node("matmul0")
    assert page(user, "Tensor").title.text() == "m0 in the last run"


def test_a_runtime_error_selects_its_node(user, tmp_path):
    nodes = [helper.make_node("Neg", ["x"], ["n"]), helper.make_node("Gather", ["n", "at"], ["y"], "<b>gather")]
    onnx.save(make_model(nodes, [floats("x", [2])], [floats("y", None)], {"at": [9]}), tmp_path / "bad.onnx")
    user.open(tmp_path / "bad.onnx")
    user.press("F5")
    assert user.selected.name == "<b>gather"
    headline = page(user, "Run").headline
    assert headline.plain.startswith("The run stopped at Gather <b>gather: indices element out of data bounds")
    assert headline.textFormat() == Qt.TextFormat.PlainText


def test_a_value_in_a_loop_is_that_of_its_first_iteration(user):
    document = user.open(odd("loop_capture"))
    user.press("F5")
    user.window.panels.reveal(list(document.model.graphs())[1].nodes[-1])
    user.settle()
    user.command("Show Actual Values")
    assert page(user, "Tensor").title.text().endswith("in the last run, first iteration")
    assert page(user, "Tensor").table.sheet


def test_the_comparison_leads_to_the_node_and_belongs_to_its_tab(user, document):
    document.set_tensor("w1", document.tensor("w1").numpy() * 2)
    user.will_type("1")
    proving.compare_with_original(user.window)
    user.settle()
    assert page(user, "Compare").report.headline == "The output differs. They first part at MatMul matmul1."
    click_row(user, "Compare", 0)
    assert user.selected is document.node("matmul1")
    user.open(odd("plain"))
    assert not page(user, "Compare").report.rows
    user.press("Ctrl+W")
    assert len(page(user, "Compare").report.rows) == 2


def test_the_diff_colours_the_canvas_until_a_save(user, document):
    document.set_attribute("leaky1", "alpha", 0.5)
    user.command("Diff Against the Saved File")
    assert [row.cells for row in page(user, "Diff").report.rows] == [
        ("~ Changed attribute", "LeakyRelu leaky1", "alpha: 0.25 → 0.5")
    ]
    assert [user.canvas.tint(document.node(name)) for name in ("leaky0", "leaky1")] == [None, VERBS[Verb.CHANGED]]
    user.press("Ctrl+S")
    assert (user.canvas.tint, page(user, "Diff").report.rows) == (None, ())


def test_colours_by_amount_have_a_legend_and_follow_edits(user, document):
    user.examined()
    legend, first, second = (
        proving.current_bench(user.window).colours.legend,
        document.node("matmul0"),
        document.node("matmul1"),
    )
    user.command("Colour by Multiply")
    wait(legend.isVisible)
    assert legend.swatches.entries[-1] == (RAMP[-1], "5.18 K")
    assert [user.canvas.tint(node) for node in (first, document.node("add0"))] == [RAMP[-1], None]
    user.command("Colour by Weight")
    document.set_tensor("w0", np.ones((WIDTH, 1), np.float32))
    assert user.canvas.tint is None
    wait(legend.isVisible)
    assert [user.canvas.tint(node) for node in (first, second)] == [RAMP[1], RAMP[-1]]
    document.undo()
    user.will_type("1")
    user.command("Colour by Measured")
    assert legend.title.text() == "Measured time, up to"
    assert user.canvas.tint(first) in RAMP
    QTest.mouseClick(legend.close_button, LEFT)
    assert (user.canvas.tint, proving.colouring(user.window)) == (None, "")
