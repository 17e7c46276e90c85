"""From a click in the Tools menu to the report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netwright import api, codecs, jobs
from netwright.api.jobs import Prepared, finish, prepare
from netwright.jobs.reports import BlockedError
from netwright.progress import Progress
from netwright.text import quoted
from netwright.ui import dialogs
from netwright.ui.editing.outcome import in_background
from netwright.ui.jobs import options
from netwright.ui.jobs.report import ReportDialog
from netwright.ui.tasks import foreground

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

_WORKING = {
    "make_batch_dynamic": "Making the batch dynamic…",
    "freeze_dimensions": "Freezing dimensions…",
    "simplify": "Simplifying…",
    "convert_opset": "Converting the opset…",
    "convert_ir_version": "Converting the IR version…",
    "convert_to_float16": "Converting to float16…",
    "merge": "Merging…",
    "inline_functions": "Inlining the functions…",
    "store_shapes": "Inferring the shapes…",
}


def start(window: MainWindow, command: str) -> None:
    """`command` is the job's method of `Document`."""
    tab = window.ready_tab
    if tab is None or not window.panels.inspector.commit_pending():
        return
    model = tab.document.model
    jobs.check_format(model)
    if command == "merge":
        _start_merge(window, tab)
    else:
        ask = getattr(options, command, None)
        _run(window, tab, command, ask(window, model) if ask else {})


def _start_merge(window: MainWindow, tab: ModelTab) -> None:
    codec = codecs.codec(tab.document.model.format)
    kinds = f"{codec.TITLE} models (*{codec.SUFFIX})"
    if path := dialogs.choose_file(window, "Choose the model to append", window.files.folder(), kinds):
        in_background(
            tab,
            f"Opening {quoted(path.name)}…",
            lambda progress: api.open(path, progress=progress),
            lambda other: _run(window, tab, "merge", options.merge(window, tab.document.model, other)),
        )


def _run(window: MainWindow, tab: ModelTab, command: str, given: options.Options | None) -> None:
    if given is None:
        return

    def work(progress: Progress) -> Prepared | BlockedError:
        try:
            return prepare(tab.document, command, given, progress)
        except BlockedError as error:
            return error

    def done(result: Prepared | BlockedError) -> None:
        with foreground():
            outcome = result if isinstance(result, BlockedError) else finish(tab.document, result)
        ReportDialog(window, tab, outcome).show()

    in_background(tab, _WORKING[command], work, done)
