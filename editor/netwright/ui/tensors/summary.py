"""The figures and the plots beside the table, worked out in the background and only while they can be seen."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from netwright.analysis.heat_map import HeatMap, heat_map
from netwright.analysis.statistics import Bin, Number, Statistics, histogram, statistics
from netwright.errors import CancelledError, Error
from netwright.graph import DTYPES, Tensor, numpy_dtype
from netwright.progress import Progress, portion
from netwright.ui.forms.labels import Line, Link, set_style
from netwright.ui.tensors.activity import Activity
from netwright.ui.tensors.cells import format_cells, format_rounded
from netwright.ui.tensors.heat_map import HeatMapPlot
from netwright.ui.tensors.histogram import HistogramPlot

_FIGURES = ("Minimum", "Maximum", "Mean", "Deviation", "Zeros", "NaN", "Infinities")
_MEASURED = {"complex": "Of the magnitudes", "string": "Of the lengths"}


class Findings(NamedTuple):
    statistics: Statistics
    bins: list[Bin]
    tiles: HeatMap


def _examine(tensor: Tensor, progress: Progress) -> Findings:
    known = statistics(tensor, portion(progress, 0, 0.35))
    bins = histogram(tensor, known, portion(progress, 0.35, 0.8))
    return Findings(known, bins, heat_map(tensor, portion(progress, 0.8, 1)))


class Summary(QWidget):
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._tensor: Tensor | None = None
        self._due = False
        self.figures = {name: Line(self) for name in _FIGURES}
        self.histogram, self.heat_map, self.activity = HistogramPlot(), HeatMapPlot(), Activity()
        self.restart_button = Link(self, "Compute the statistics", self._start)
        self.restart_button.hide()
        self._caption = Line(self, role="heading")
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.setStyleSheet("QTabBar::tab { padding: 3px 6px; } QToolButton { padding: 0; }")
        self.log_button = QToolButton()
        self.log_button.setText("Log")
        self.log_button.setCheckable(True)
        self.log_button.setToolTip("Logarithmic counts, to show the tails")
        self._plots = QStackedWidget()
        for plot in (self.histogram, self.heat_map):
            self.tabs.addTab(plot.accessibleName())
            self._plots.addWidget(plot)
        self._arrange()
        self.tabs.currentChanged.connect(self._show_plot)
        self.log_button.toggled.connect(self.histogram.set_logarithmic)
        self.activity.appeared.connect(self._blank)
        self.activity.failed.connect(self._fail)
        self.heat_map.failed.connect(self.failed)

    def _arrange(self) -> None:
        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        figures.addWidget(self._caption, 0, 0, 1, 2)
        self._caption.setContentsMargins(0, 0, 0, 2)
        self._caption.setFixedHeight(self.tabs.sizeHint().height())
        for row, (name, figure) in enumerate(self.figures.items(), 1):
            label = QLabel(name)
            set_style(label, "role", "muted")
            label.setMaximumHeight(self.fontMetrics().height() + 8)
            figures.addWidget(label, row, 0)
            figures.addWidget(figure, row, 1)
            figures.setRowStretch(row, 100)
        figures.setColumnMinimumWidth(1, self.fontMetrics().horizontalAdvance("-0.000000000"))
        figures.setRowStretch(len(_FIGURES) + 1, 1)
        choices = QHBoxLayout()
        choices.setSpacing(0)
        choices.addWidget(self.tabs)
        choices.addStretch()
        choices.addWidget(self.log_button, 0, Qt.AlignmentFlag.AlignTop)
        plots = QVBoxLayout()
        plots.addLayout(choices)
        plots.addWidget(self.activity)
        plots.addWidget(self.restart_button, 0, Qt.AlignmentFlag.AlignCenter)
        plots.addWidget(self._plots, 1)
        both = QHBoxLayout(self)
        both.setContentsMargins(12, 2, 10, 4)
        both.setSpacing(18)
        both.addLayout(figures)
        both.addLayout(plots, 1)
        plots.setSpacing(6)
        figures.setHorizontalSpacing(8)

    def show_tensor(self, tensor: Tensor | None, keep_meanwhile: bool = False) -> None:
        """`keep_meanwhile` leaves the former findings up for a moment, so that an edit makes nothing flicker."""
        self.activity.stop()
        self.restart_button.hide()
        self._tensor, self._due = tensor, tensor is not None
        if not (keep_meanwhile and self.isVisible()):
            self._blank()
        if tensor is not None:
            self._caption.setText(_MEASURED.get(DTYPES[tensor.dtype].family, "Statistics"))
            if self.isVisible():
                self._start()

    def showEvent(self, event: QShowEvent) -> None:
        if self._due and not self.activity.running:
            self._start()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a minimized window carries on
            self.activity.stop()

    def _start(self) -> None:
        assert self._tensor
        self._due = True
        self.restart_button.hide()
        self.activity.start("", partial(_examine, self._tensor), self._show_findings)

    def _fail(self, error: Error) -> None:
        self._due = False
        self._blank()
        self.restart_button.show()
        if not isinstance(error, CancelledError):
            self.failed.emit(error)

    def _blank(self) -> None:
        for figure in self.figures.values():
            figure.setText("")
        self.histogram.show_bins([])
        self.heat_map.clear()

    def _show_plot(self, index: int) -> None:
        self._plots.setCurrentIndex(index)
        self.log_button.setVisible(self._plots.currentWidget() is self.histogram)

    def _show_findings(self, findings: Findings) -> None:
        assert self._tensor
        self._due = False
        known = findings.statistics
        texts = (
            *(_extreme(each, self._tensor.dtype) for each in (known.minimum, known.maximum)),
            *("–" if each is None else format_rounded(each, 6) for each in (known.mean, known.deviation)),
            *(f"{count:,}" for count in (known.zeros, known.nans, known.infinities)),
        )
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
            figure.setToolTip(text)
        self.figures["Zeros"].setToolTip(f"{known.zeros:,} of {known.count:,}, or {known.zeros / known.count:.2%}")
        set_style(self.figures["NaN"], "role", "error" if known.nans else "")
        set_style(self.figures["Infinities"], "role", "error" if known.infinities else "")
        self.histogram.show_bins(findings.bins)
        self.heat_map.show_map(self._tensor, findings.tiles, known)


def _extreme(number: Number | None, dtype: str) -> str:
    """An element reads as it does in the table."""
    if number is None:
        return "–"
    is_element = DTYPES[dtype].family == "float"
    return format_cells(np.array([number]).astype(numpy_dtype(dtype)))[0] if is_element else format_rounded(number, 6)
