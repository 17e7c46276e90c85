"""Runs, compares and diffs the model of one tab, and drops each result as soon as an edit makes it untrue."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from netwright import api
from netwright.analysis.diff import Verb
from netwright.analysis.running.runs import Run
from netwright.analysis.titles import node_title
from netwright.codecs import file_filter
from netwright.errors import CancelledError, Error, RunError
from netwright.graph import Node, Value
from netwright.progress import Progress, portion
from netwright.text import quoted
from netwright.ui import dialogs
from netwright.ui.proving import BENCH, amounts
from netwright.ui.proving.colours import Colours, verbs_of
from netwright.ui.proving.counter import COUNTED, Counter
from netwright.ui.proving.pages import COMPARE, DIFF, RUN, Pages
from netwright.ui.proving.probe import Probe
from netwright.ui.proving.reports import Report, comparison_report, diff_report, run_report
from netwright.ui.proving.setup import Setup, SetupDialog
from netwright.ui.tasks import Result, Task, run_task

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow


class Bench(QObject):
    def __init__(self, window: MainWindow, tab: ModelTab) -> None:
        super().__init__(tab, objectName=BENCH)
        self._window, self._tab, self._document = window, tab, tab.document
        self._pages = Pages.of(window)
        self._task: Task | None = None
        self._start_again: Callable[[], None] | None = None
        self._diffed: Path | None = None
        self._store = tab.document.origin.store
        self.setup = Setup()
        self.reports: dict[str, Report] = {}
        self.colours = Colours(tab)
        self.probe = Probe(window, tab)
        model = tab.document.model
        self._counter = Counter(self.colours, model, lambda: self.setup.sizes(model), window.report)
        tab.state_changed.connect(self._follow_save)
        history, edited = tab.document.history, self._follow_edit
        history.subscribe(edited)
        self.destroyed.connect(lambda: history.unsubscribe(edited))

    def choose_inputs(self, then: Callable[[], object]) -> None:
        dialog = SetupDialog(self._window, self._document.model, self.setup, self._window.files.folder())

        def accept() -> None:
            self.setup = dialog.chosen()
            self._outdate((RUN, COMPARE), "The inputs have changed since.")
            then()

        dialog.accepted.connect(accept)
        dialog.open()

    def run(self) -> None:
        def work(run: Run, progress: Progress) -> tuple[Report, Node | None]:
            try:
                return run_report(run.execute(progress), None), None
            except RunError as error:
                return run_report(run, error), error.node

        def done(found: tuple[Report, Node | None]) -> None:
            self._publish(RUN, found[0])
            self._reveal(found[1])

        self._with_run("Running…", work, done, fresh=True)

    def show_selected(self) -> None:
        if value := self.probe.selected():
            self._with_run("Reading the inputs…", lambda run, progress: value, self.probe.show)

    def find_non_finite(self) -> None:
        def done(value: Value | None) -> None:
            if value is None or value.producer is None:
                self._window.say("No node yields NaN or infinity on these inputs.")
            elif self._is_current:
                self._window.say(f"The first NaN or infinity comes from {node_title(value.producer)}.")
                # Only once it is selected, which would put the node's weights in the tensor view.
                self._tab.browser.reveal([value.producer], partial(self.probe.show, value))

        self._with_run("Looking for NaN and infinity…", Run.first_non_finite, done)

    def compare(self) -> None:
        def work(progress: Progress) -> Report:
            options = self.setup.options(self._document.model)
            return comparison_report(self._document.compare(**options, progress=progress))

        self._when_set_up(partial(self._start, COMPARE, "Comparing…", work, partial(self._publish, COMPARE)))

    def diff_with_saved(self) -> None:
        if self._document.path:
            self.diff_with(self._document.path)
        else:
            self._publish(DIFF, Report("The model has not been saved yet."))

    def choose_and_diff(self) -> None:
        folder = self._window.files.folder()
        if path := dialogs.choose_file(self._window, "Diff against", folder, file_filter()):
            self.diff_with(path)

    def diff_again(self) -> None:
        if self._diffed:
            self.diff_with(self._diffed)
        else:
            self.diff_with_saved()

    def diff_with(self, path: Path) -> None:
        """The file is the old side, and the model on the canvas the new."""
        self._diffed = path
        against = "the saved file" if self._document.origin.is_at(path) else quoted(path.name)

        def work(progress: Progress) -> tuple[Report, dict[Node | Value, Verb]]:
            diff = api.diff(path, self._document, progress=progress)
            return diff_report(diff, against), verbs_of(diff)

        def done(found: tuple[Report, dict[Node | Value, Verb]]) -> None:
            self._publish(DIFF, found[0])
            if found[1]:
                self.colours.show_diff(found[1], against)

        self._outdate((DIFF,), "")
        self._start(DIFF, "Diffing…", work, done)

    def colour_by(self, mode: str) -> None:
        self.colours.clear()
        if mode == "time":
            self._with_run("Measuring…", amounts.measured_time, partial(self.colours.show_amounts, mode))
        elif mode:
            self._counter.start(mode)

    def _when_set_up(self, then: Callable[[], None]) -> None:
        if self.setup.is_complete(self._document.model):
            then()
        else:
            self.choose_inputs(then)

    def _with_run(
        self, label: str, work: Callable[[Run, Progress], Result], done: Callable[[Result], None], fresh: bool = False
    ) -> None:
        """Ask something of the last run, or of a new one."""

        def start() -> None:
            if fresh:
                self._outdate((RUN,), "")
            known = self.probe.run

            def ask(progress: Progress) -> tuple[Run, Result]:
                run = known or self._document.prepare_run(
                    **self.setup.options(self._document.model), progress=portion(progress, 0, 0.05)
                )
                return run, work(run, portion(progress, 0.05, 1))

            def adopt(found: tuple[Run, Result]) -> None:
                self.probe.run = found[0]
                done(found[1])

            self._start(RUN, label, ask, adopt)
            self._start_again = start

        self._when_set_up(start)

    def _start(self, page: str, label: str, work: Callable[[Progress], Result], done: Callable[[Result], None]) -> None:
        """One piece of work at a time. A failure is told on `page`."""

        def failed(error: Error) -> None:
            if isinstance(error, CancelledError):
                self._window.report(error)
            else:
                self._publish(page, Report(str(error), "error"))
                self._reveal(error.node if isinstance(error, RunError) else None)

        if self._task:
            self._task.abandon()
        self._task = run_task(self, work, done, failed)
        self._start_again = partial(self._start, page, label, work, done)
        self._tab.busy_card.watch(self._task, label)

    @property
    def _is_current(self) -> bool:
        return self._window.ready_tab is self._tab

    def _publish(self, page: str, report: Report) -> None:
        self.reports[page] = report
        if self._is_current:
            self._pages.open(page)
        else:
            self._pages.add(page)

    def _reveal(self, node: Node | None) -> None:
        if node:
            self._tab.browser.reveal([node])

    def _follow_edit(self, primitives: Sequence[object]) -> None:
        if not primitives:
            self._follow_rollback()
            return
        if self._task and self._task.running:
            self._task.abandon()
            self._window.say("Stopped, since the model was edited.")
        self._outdate((RUN, COMPARE, DIFF), "The model has been edited since.")

    def _follow_rollback(self) -> None:
        """Finished results hold after an edit that was taken back, but workers may have read the model half-edited."""
        self.probe.restart()
        if self._task and self._task.running and self._start_again:
            self._start_again()
        self._counter.restart()

    def _follow_save(self) -> None:
        origin = self._document.origin
        if origin.store is not self._store:
            self._store = origin.store
            if self._diffed and origin.is_at(self._diffed):
                self._outdate((DIFF,), "The file has been saved since.")

    def _outdate(self, pages: tuple[str, ...], reason: str) -> None:
        for page in pages:
            if self.reports.pop(page, None) and reason:
                self.reports[page] = Report(f"Out of date. {reason}")
        self._pages.refresh()
        mode = self.colours.mode
        if RUN in pages:
            self.probe.forget()
        if mode and (DIFF if mode == "diff" else RUN) in pages:
            self.colours.clear()
            if mode in COUNTED:
                self._counter.start(mode, after_edit=True)
