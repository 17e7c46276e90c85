"""Use every feature from the window's menus, and print JSON of its seconds and its longest stall: MODEL [PART...]"""

import gc
import json
import shutil
import sys
import tempfile
from pathlib import Path

from netwright.ui.launch import start_application

application, window = start_application([], flat=True, remember=False)

from PySide6.QtCore import QEvent, Qt  # noqa: E402 - start-up chooses the order
from PySide6.QtTest import QTest  # noqa: E402
from PySide6.QtWidgets import QComboBox, QDialog  # noqa: E402

from netwright.paths import SAMPLE_MODEL  # noqa: E402
from netwright.ui import proving  # noqa: E402
from netwright.ui.jobs.report import ReportDialog  # noqa: E402
from netwright.ui.tasks import running_tasks, stop_all_tasks  # noqa: E402
from tests.benchmarks.in_python import write_head  # noqa: E402
from tests.benchmarks.timing import StallWatch, pause, timed, wait  # noqa: E402
from tests.ui.user import User  # noqa: E402


def typing(text=""):
    def answer(dialog):
        QTest.keyClicks(dialog.focusWidget(), text)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    return answer


def connecting(dialog):
    dialog.findChild(QComboBox).setCurrentIndex(0)
    typing()(dialog)


class Tour:
    def __init__(self, folder):
        self.folder, self.user, self.watch = folder, User(window), StallWatch()
        self.results, self.longest_collection = {}, 0
        gc.callbacks.append(self.set_collection_apart)

    def set_collection_apart(self, phase, _):
        """The window collects garbage when the user pauses, which is no part of the feature that was used last."""
        if phase == "start":
            self.stall_before = self.watch.take()
        else:
            self.longest_collection = max(self.longest_collection, self.watch.take())
            self.watch.longest = self.stall_before

    def is_shown(self):
        """Checking the model again follows every edit, and is not waited for."""
        return self.user.at_rest() and not (
            running_tasks() and all(tab.examiner.finished for tab in window.model_tabs())
        )

    def rest(self):
        pause(0.35)  # for what the window does a moment later
        wait(lambda: self.is_shown() and all(tab.examiner.finished for tab in window.model_tabs()))

    def measure(self, feature, act, *answers, done=lambda: True):
        """`act` is the text of a menu's action, or a function. `answers` are for the dialogs that it opens."""
        if isinstance(act, str):
            window.menus.refresh()
            action = window.menus.action(act)
            if not action.isEnabled():
                return
            act = action.trigger
        for answer in answers:
            self.user.will(answer)
        self.watch.take()
        seconds = timed(act, lambda: self.is_shown() and done()) / 1000
        self.rest()
        if feature:
            self.results[feature] = seconds, self.watch.take()
        self.user.messages.clear()
        self.user.forget_answers()
        for report in window.findChildren(QDialog):
            report.close()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.user.settle()

    def do(self, act, *answers):
        self.measure("", act, *answers)

    def measure_job(self, feature, *steps):
        def has_ended():
            return self.user.messages or any(each.isVisible() for each in self.user.tab.findChildren(ReportDialog))

        self.measure(feature, *steps, done=has_ended)

    def select_one(self):
        nodes = [node for node in self.user.document.graph.nodes if node.inputs]
        self.do(lambda: self.user.tab.browser.reveal([nodes[len(nodes) // 2]]))

    def browse(self):
        self.select_one()
        self.measure("highlight downstream", "Highlight Downstream")
        self.do("Clear Highlight")
        self.measure("show the neighbourhood", "Show Only the Neighbourhood")
        self.measure("go back", "Back")
        self.measure("fit", "Fit")
        self.measure("change the theme", "Dark")
        self.do("Light")
        self.measure("re-layout", "Re-layout")
        self.measure("hide shape arithmetic", "Hide Shape Arithmetic")
        self.do("Hide Shape Arithmetic")
        self.measure("show groups", "Groups")
        self.measure("open all groups", "Open All Groups")
        self.do("Groups")
        self.measure("search", lambda: window.panels.start_search("a"), done=lambda: not window.panels.search.busy)
        self.do(window.panels.search.field.clear)
        for panel in "Weights", "Summary", "Problems":
            self.measure(f"the {panel} panel", panel)
        self.do("Problems")
        if weights := self.user.document.graph.initializers:
            largest = max(weights, key=lambda value: value.tensor.nbytes)
            self.measure("show the largest weight", lambda: window.panels.open_value(largest))
            self.do("Tensor")
        self.measure("export a picture", "Export Picture", self.folder / "graph.svg")

    def edit(self):
        self.do("Actual Size")
        self.measure("select all", "Select All")
        self.measure("highlight upstream of all", "Highlight Upstream")
        self.do("Clear Highlight")
        self.measure("copy all", "Copy")
        self.measure("extract all", "Extract")
        self.measure("close a tab", "Close", "Discard")
        pause(2)  # in which its memory is given back
        self.measure("paste all", "Paste")
        self.measure("undo that", "Undo")
        self.do("Select All")
        self.measure("delete all", "Delete")
        self.do("Undo")
        self.select_one()
        self.measure("duplicate one", "Duplicate")
        self.measure("save a recipe", "Save Edits as a Recipe", self.folder / "edits.json")
        self.do("Undo")
        self.measure("apply it", "Apply a Recipe", self.folder / "edits.json")
        self.do("Undo")
        self.measure("sort", "Sort Nodes")
        self.measure("remove what is unused", "Remove Unused Nodes and Weights")
        self.measure("export the weights", "Export All Weights", self.folder / "weights.npz")
        self.measure("import them", "Import Weights", self.folder / "weights.npz")

    def prove(self):
        self.measure("run", "Run with Inputs", typing())
        self.measure("find the first NaN", "Go to the First NaN or Infinity")
        self.measure("colour by time", "Colour by Measured Time")
        legend = proving.bench_of(self.user.tab).colours.legend
        self.measure("colour by operations", "Colour by Multiply-Accumulates", done=legend.isVisible)
        self.do("Colour by Category")
        self.do(lambda: self.user.document.insert_node("Relu", self.user.document.graph.outputs[0]))
        self.measure("compare", "Compare with the Original")
        self.measure("diff", "Diff Against the Saved File")
        self.do("Undo")

    def deploy(self):
        history = self.user.document.history
        start = history.position
        self.measure_job("freeze dimensions", "Freeze Dimensions", typing("1"))
        self.measure_job("make the batch dynamic", "Make the Batch Dynamic", typing("batch"))
        self.do(lambda: history.go_to(start))
        head = write_head(self.user.document, self.folder)
        for feature, *steps in (
            ("store shapes", "Write Inferred Shapes"),
            ("convert the opset", "Convert the Opset", typing("21")),
            ("inline functions", "Inline Functions"),
            ("simplify", "Simplify"),
            ("merge", "Merge with Another Model", head, connecting),
            ("convert to float16", "Convert to Float16", typing()),
        ):
            self.measure_job(feature, *steps)
            if history.position != start:
                self.do("Undo")

    def save(self):
        self.do(lambda: self.user.document.insert_node("Relu", self.user.document.graph.outputs[0]))
        self.measure("export as JSON", "Export as Text", self.folder / "text.json")
        self.measure("save", "Save")

    def visit(self, path, parts):
        copy = Path(shutil.copy(path, self.folder / "model.onnx"))
        self.measure("open", lambda: window.files.open(copy))
        for part in parts:
            getattr(self, part)()
        self.measure("close", "Close", "Discard")
        return self.results | {"collect garbage": (self.longest_collection / 1000, self.longest_collection)}


PARTS = "browse", "edit", "prove", "deploy", "save"


def main(path, parts):
    window.files.start()
    with tempfile.TemporaryDirectory() as folder:
        tour = Tour(Path(folder))
        tour.do("Open", SAMPLE_MODEL)  # Qt's first file dialog is slow
        tour.do("Close")
        pause(1.5)  # in which the sample's memory is given back
        print(json.dumps(tour.visit(path, parts)))
        stop_all_tasks()


main(Path(sys.argv[1]), sys.argv[2:] or PARTS)
