"""Draws the part of a sheet that is in view. QTableView would keep a record of every row, and count them in 32 bits."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame

from netwright.errors import DataError
from netwright.text import shorten
from netwright.ui import theme
from netwright.ui.tasks import foreground
from netwright.ui.tensors.scrolling import LongScrollBar
from netwright.ui.tensors.sheet import Sheet

_PADDING = 7
_LONGEST = 48  # characters in a cell; complex128 can need them all
_WRAPS = (1, 2, 4, 5, 10, 20, 50)  # so that rows start at round numbers
_BYTE_WRAPS = (1, 4, 8, 16, 32)
_Align = Qt.AlignmentFlag


class Grid(QAbstractScrollArea):
    failed = Signal(object)
    """The `DataError` that reading the cells raised."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self.down, self.across = LongScrollBar(Qt.Orientation.Vertical), LongScrollBar(Qt.Orientation.Horizontal)
        self._column_width = 1
        self._runs: list[range] = []
        self._texts: list[list[str]] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QAbstractScrollArea::corner { background: palette(window); border: none; }")
        self.setVerticalScrollBar(self.down)
        self.setHorizontalScrollBar(self.across)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # wrapping must not depend on it
        for bar in (self.down, self.across):
            bar.scrolled.connect(self._scrolled)

    def show_sheet(self, sheet: Sheet | None, keep_place: bool = False) -> None:
        """`keep_place` is for a sheet that is the former one with other values."""
        former, self.sheet, self._runs = self.sheet, None, []
        if not (keep_place and sheet and former):
            self._column_width = 2 * _PADDING
            self.down.scroll_to(0)
            self.across.scroll_to(0)
        else:
            sheet.cursor, sheet.anchor = former.cursor, former.anchor
        self.sheet = sheet
        if sheet:
            try:
                self._widen(sheet.texts([range(min(sheet.tensor.size, 128))]))
            except DataError as error:
                self.failed.emit(error)
        self._fit()

    def visible_texts(self) -> list[list[str]]:
        """Of the cells that are wholly or partly in view."""
        if self.sheet and (runs := self._visible_runs(self.sheet)) != self._runs:
            try:
                self._runs, self._texts = runs, self.sheet.texts(runs)
            except DataError as error:
                self._runs, self._texts = runs, []
                self.failed.emit(error)
        return self._texts if self.sheet else []

    def cell_rect(self, row: int, column: int) -> QRect:
        """Of a cell in view, or next to it."""
        x = self._gutter() + (column - self.across.first) * self._column_width
        return QRect(x, (row - self.down.first + 1) * self._row_height(), self._column_width, self._row_height())

    def cell_at(self, point: QPoint) -> tuple[int, int]:
        """The headers lie before the first row and column in view."""
        row = self.down.first + point.y() // self._row_height() - 1
        return row, self.across.first + (point.x() - self._gutter()) // self._column_width

    def reveal(self, index: int) -> None:
        width = 0
        while self.sheet and width != self._column_width:  # the cells that come into view may widen the columns
            width = self._column_width
            row, column = self.sheet.cell_of(index)
            self.down.reveal(row)
            self.across.reveal(column)

    def _row_height(self) -> int:
        return self.fontMetrics().height() + 6

    def _text_width(self, characters: int) -> int:
        return self.fontMetrics().horizontalAdvance("0" * characters) + 2 * _PADDING

    def _gutter(self) -> int:
        last = 0 if self.sheet is None else self.sheet.page_size if self.sheet.is_list else self.sheet.rows
        return self._text_width(max(3, len(str(last - 1))))

    def _visible_runs(self, sheet: Sheet) -> list[range]:
        rows = range(self.down.first, min(self.down.first + self.down.page + 1, sheet.rows))
        return sheet.runs(rows, range(self.across.first, min(self.across.first + self.across.page + 1, sheet.columns)))

    def _widen(self, texts: list[list[str]]) -> bool:
        """Columns grow to show every digit, and never shrink, so that scrolling does not make them jump about."""
        assert self.sheet
        longest = sorted((text[:_LONGEST] for line in texts for text in line), key=len)[-8:]
        heading = "+00" if self.sheet.is_list else str(self.sheet.columns - 1)
        needed = max(map(self.fontMetrics().horizontalAdvance, [heading, *longest])) + 2 * _PADDING
        former, self._column_width = self._column_width, max(self._column_width, needed)
        return needed > former

    def _fit(self) -> None:
        if (sheet := self.sheet) is None:
            return
        room = max(1, (self.viewport().width() - self._gutter()) // self._column_width)
        if sheet.is_list:
            first, former = self.down.first * sheet.columns, sheet.columns
            at_end = 0 < self.down.first >= sheet.rows - self.down.page
            wrap = max(each for each in (_BYTE_WRAPS if sheet.is_raw else _WRAPS) if each <= room)
            sheet.columns = sheet.page_size if sheet.page_size <= room else wrap
            self.down.first = sheet.rows if at_end and sheet.columns != former else first // sheet.columns
        self.sheet = None  # nothing is read until both bars are set
        self.down.set_extent(sheet.rows, self.viewport().height() // self._row_height() - 1)
        self.across.set_extent(sheet.columns, room)
        self.sheet = sheet
        self._scrolled()

    def _scrolled(self) -> None:
        self.viewport().update()
        if (texts := self.visible_texts()) and self._widen(texts):
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not notches.x():
            notches = notches.transposed()
        self.down.scroll_by(-notches.y() / 120 * QApplication.wheelScrollLines())
        self.across.scroll_by(-notches.x() / 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        with foreground(), QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.current().color["field"])
            if self.sheet and self._texts:
                self._paint_cells(painter, self.sheet)
                self._paint_headers(painter, self.sheet)

    def _paint_cells(self, painter: QPainter, sheet: Sheet) -> None:
        color = theme.current().color
        is_text = sheet.tensor.dtype == "string"
        inks = {} if is_text else _inks(color)
        span, (_, columns) = sheet.selected_span(), sheet.selected_area()
        corner = self.cell_rect(self.down.first, self.across.first)
        for down, (run, line) in enumerate(zip(self._runs, self._texts, strict=True)):
            if (self.down.first + down) % 2:
                painter.fillRect(0, corner.y() + down * corner.height(), self.width(), corner.height(), color["stripe"])
            for across, (index, text) in enumerate(zip(run, line, strict=True)):
                cell = corner.translated(across * corner.width(), down * corner.height())
                if index in span and self.across.first + across in columns:
                    painter.fillRect(cell, color["accent_soft"])
                painter.setPen(inks.get(text, color["text"]))
                inner = cell.adjusted(_PADDING, 0, -_PADDING // 2 if is_text else -_PADDING, 0)
                if is_text:
                    text = self.fontMetrics().elidedText(shorten(text, 400), Qt.TextElideMode.ElideRight, inner.width())
                flags = _Align.AlignVCenter | (_Align.AlignLeft if is_text else _Align.AlignRight)
                painter.drawText(inner, flags | Qt.TextFlag.TextDontClip, text)
                if index == sheet.cursor:
                    painter.setPen(color["accent" if self.hasFocus() else "group_border"])
                    painter.drawRect(cell.toRectF().adjusted(0.5, 0.5, -0.5, -0.5))

    def _paint_headers(self, painter: QPainter, sheet: Sheet) -> None:
        color, gutter, height = theme.current().color, self._gutter(), self._row_height()
        painter.fillRect(0, 0, self.width(), height, color["window"])
        painter.fillRect(0, 0, gutter, self.height(), color["window"])
        painter.fillRect(0, height - 1, self.width(), 1, color["border"])
        painter.fillRect(gutter - 1, 0, 1, self.height(), color["border"])

        def label(area: QRect, text: str, selected: bool, side: Qt.AlignmentFlag) -> None:
            painter.setPen(color["accent" if selected else "muted"])
            painter.drawText(area.adjusted(_PADDING, 0, -_PADDING, 0), _Align.AlignVCenter | side, text)

        rows, columns = sheet.selected_area()
        for down in range(len(self._texts)):
            row = self.down.first + down
            text = str(row * sheet.columns if sheet.is_list else row)
            label(QRect(0, (down + 1) * height, gutter, height), text, row in rows, _Align.AlignRight)
        side = _Align.AlignLeft if sheet.tensor.dtype == "string" else _Align.AlignRight
        for column in range(self.across.first, min(self.across.first + self.across.page + 1, sheet.columns)):
            text = f"+{column}" if sheet.is_list and sheet.rows > 1 else str(column)
            label(self.cell_rect(self.down.first - 1, column), text, column in columns, side)


def _inks(color: dict[str, QColor]) -> dict[str, QColor]:
    """Zeros recede, and what is not finite stands out."""
    quiet = dict.fromkeys(("0", "00", "0.0", "false"), color["muted"])
    return quiet | dict.fromkeys(("nan", "inf", "-inf"), color["error"])
