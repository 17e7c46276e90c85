"""The histogram of a tensor's finite values."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from netwright.analysis.statistics import Bin
from netwright.ui import theme
from netwright.ui.tensors.cells import format_rounded
from netwright.ui.tensors.plot import Plot

_WIDEST_BAR = 40
_LOWEST_BAR = 2  # a lone outlier stays visible


class HistogramPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Histogram")
        self.bins: list[Bin] = []
        self._logarithmic = False

    def show_bins(self, bins: list[Bin]) -> None:
        self.bins = bins
        self.update()

    def set_logarithmic(self, logarithmic: bool) -> None:
        self._logarithmic = logarithmic
        self.update()

    def read_out(self) -> tuple[str, str] | None:
        if (pointed := self._pointed()) is None:
            return None
        low, high, elements = self.bins[pointed]
        return format_rounded(low) + ("" if low == high else f" to {format_rounded(high)}"), f"{elements:,}"

    def paint_picture(self, painter: QPainter) -> None:
        if not self.bins:
            return
        color, area, pointed = theme.current().color, self.picture_area(), self._pointed()
        heights = [math.log1p(each.elements) if self._logarithmic else each.elements for each in self.bins]
        scale, width = area.height() / max(heights), area.width() / len(self.bins)
        margin = max(0.5, (width - _WIDEST_BAR) / 2) if width >= 5 else 0
        for index, height in enumerate(heights):
            column = QRectF(index * width, 0, width, area.height())
            if index == pointed:
                painter.fillRect(self.snapped(column), color["hover"])
            if height:
                bar = column.adjusted(margin, area.height() - max(_LOWEST_BAR, height * scale), -margin, 0)
                painter.fillRect(self.snapped(bar), color["text" if index == pointed else "accent"])
        painter.fillRect(self.snapped(QRectF(0, area.bottom(), area.width(), 1)), color["border"])

    def paint_scale(self, painter: QPainter, line: QRectF) -> None:
        if not self.bins:
            return
        low, high = self.bins[0].low, self.bins[-1].high
        if low == high:
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, format_rounded(low))
            return
        left, right = format_rounded(low), format_rounded(high)
        self.paint_ends(painter, line, left, right)
        if low < 0 < high:
            half = 0.5 if isinstance(low, int) else 0  # an integer stands under the middle of its bar
            x = line.width() / (1 + (high + half) / (half - low))
            advance = self.fontMetrics().horizontalAdvance
            if advance(left) + 12 < x < line.width() - advance(right) - 12:
                painter.drawText(QRectF(x - 10, line.y(), 20, line.height()), Qt.AlignmentFlag.AlignCenter, "0")

    def _pointed(self) -> int | None:
        if self.pointer is None or not self.bins:
            return None
        return min(int(self.pointer.x() / self.width() * len(self.bins)), len(self.bins) - 1)
