"""Time what a user does in the real window, and print milliseconds as JSON: MODEL {frames,edits,stalls,rounds}..."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

from netwright.ui.launch import start_application

application, window = start_application([], flat=True, remember=True)

from PySide6.QtCore import QPoint, QPointF, Qt  # noqa: E402 - start-up chooses the order
from PySide6.QtGui import QWheelEvent  # noqa: E402
from PySide6.QtTest import QTest  # noqa: E402

from netwright.analysis.groups import Group  # noqa: E402
from netwright.graph import Kind  # noqa: E402
from netwright.ui.canvas.camera import Camera  # noqa: E402
from tests.benchmarks.timing import StallWatch, pause, timed, wait  # noqa: E402


def wheel(canvas, by, modifier=Qt.KeyboardModifier.NoModifier):
    at = QPointF(canvas.rect().center())
    phase = Qt.ScrollPhase.NoScrollPhase
    application.sendEvent(
        canvas, QWheelEvent(at, at, QPoint(), QPoint(0, by), Qt.MouseButton.NoButton, modifier, phase, False)
    )


def frames(tab):
    """At three places: zoom out from 200% to the whole graph a notch at a time, scrolling four times at each."""
    canvas, diagram, times = tab.canvas, tab.browser.diagram, []
    for share in 0.15, 0.5, 0.85:
        canvas.look(Camera.centered(diagram.area(int(len(diagram.is_frame) * share)).center, canvas.size(), 2))
        scale = None
        while scale != canvas.camera.scale:
            scale = canvas.camera.scale
            times += [timed(lambda by=by: wheel(canvas, by)) for by in (-120, -120, 120, 120)]
            times.append(timed(lambda: wheel(canvas, -120, Qt.KeyboardModifier.ControlModifier)))
    return {"frame": statistics.quantiles(times, n=20)[-1], "slowest frame": max(times)}


def edits(tab):
    """The median of five of each, at different places, each after the background work has come to rest."""
    document, browser, times = tab.document, tab.browser, {}

    def measure(name, act, done=lambda: not browser.busy):
        times.setdefault(name, []).append(timed(act, done))

    def has_integers(node):
        return node.inputs and any(each.kind in (Kind.INT, Kind.INTS) for each in node.attributes)

    tunable = [node for node in document.graph.nodes if node.op_type in ("Softmax", "Transpose") and has_integers(node)]
    for node in tunable[:: len(tunable) // 5 + 1]:
        browser.reveal([node])
        wait(lambda: tab.examiner.finished)
        attribute = node.attributes[0]
        changed = attribute.value[::-1] if attribute.kind is Kind.INTS else 1
        measure("attribute edit", lambda: document.set_attribute(node, attribute.name, changed))  # noqa: B023
        measure("undo", document.undo)
        wait(lambda: tab.examiner.finished)
        measure("structural edit", lambda: document.insert_node("Relu", node.outputs[0]))  # noqa: B023
        measure("structural undo", document.undo)
    wait(lambda: tab.examiner.finished)
    window.panels.start_search()
    search = window.panels.search
    wait(lambda: not search.busy)
    for letter in "self_attn softmax":
        measure("search keystroke", lambda: QTest.keyClick(search.field, letter), lambda: not search.busy)  # noqa: B023
    search.field.clear()
    browser.change(flat=False)
    wait(lambda: not browser.busy)
    for _ in range(5):
        opened = browser.view.open_groups
        closed = [
            each for each in browser.diagram.contents.subjects if isinstance(each, Group) and each.key not in opened
        ]
        measure("opening a group", lambda: browser.toggle(max(closed, key=lambda group: group.node_count)))  # noqa: B023
    return {name: statistics.median(each) for name, each in times.items()}


def rounds(tab):
    """Megabytes in use, each time that the model has been opened, edited and checked."""
    path, sizes = tab.path, []
    for _ in range(10):
        window.remove_tab(tab)
        tab = window.files.open(path)
        wait(lambda: tab.ready)  # noqa: B023
        tab.document.insert_node("Relu", tab.document.graph.inputs[0])
        wait(lambda: tab.examiner.finished)  # noqa: B023
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return {"resident": sizes}


def main(path, wanted):
    window.files.start()  # and with it the crash journal
    pause(0.1)
    watch = StallWatch()
    tab = window.files.open(path)
    wait(lambda: tab.ready)
    pause(0.1)
    results = {"stall opening": watch.take()}
    wait(lambda: tab.examiner.finished)
    results["stall examining"] = watch.take()
    if "stalls" in wanted:
        with tempfile.TemporaryDirectory() as folder:
            window.files.saving(tab).to(Path(folder, "saved.onnx"))
            wait(lambda: not tab.saving)
            results["stall saving"] = watch.take()
    watch.stop()
    for part in frames, edits, rounds:
        if part.__name__ in wanted:
            results |= part(tab)
    print(json.dumps(results))
    for tab in window.model_tabs():
        window.remove_tab(tab)  # or its journal would be offered to the next run


main(Path(sys.argv[1]), sys.argv[2:])
