"""Scrolling over more rows than Qt's 32 bits can count."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollBar

_MOST_STEPS = 1 << 24
_Action = QScrollBar.SliderAction


class LongScrollBar(QScrollBar):
    """`first` is exact at any length. Only dragging the handle is coarse."""

    scrolled = Signal()

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.first = 0
        self.page = 1
        """How many items are in full view."""
        self._last_first = 0
        self._wheel_rest = 0.0
        self.actionTriggered.connect(self._act)

    def set_extent(self, count: int, page: int) -> None:
        self.page = max(1, page)
        self._last_first = max(0, count - self.page)
        self.setRange(0, min(self._last_first, _MOST_STEPS))
        self.setPageStep(max(1, self._steps(self.page)))
        self.scroll_to(self.first)

    def scroll_to(self, first: int) -> None:
        self.first = max(0, min(first, self._last_first))
        self.setValue(self._steps(self.first))
        self.scrolled.emit()

    def scroll_by(self, items: float) -> None:
        """Fractions add up, as a touchpad needs."""
        self._wheel_rest += items
        whole = int(self._wheel_rest)
        self._wheel_rest -= whole
        self.scroll_to(self.first + whole)

    def reveal(self, item: int) -> None:
        """Scroll as little as brings `item` into view, or put it in the middle if it is far away."""
        nearest = max(min(self.first, item), item - self.page + 1)
        self.scroll_to(nearest if abs(nearest - self.first) <= self.page else item - self.page // 2)

    def _steps(self, items: int) -> int:
        return items * self.maximum() // max(1, self._last_first)

    def _act(self, action: int) -> None:
        moves = {
            _Action.SliderSingleStepAdd.value: 1,
            _Action.SliderSingleStepSub.value: -1,
            _Action.SliderPageStepAdd.value: self.page,
            _Action.SliderPageStepSub.value: -self.page,
        }
        dragged_to = -(-self.sliderPosition() * self._last_first // max(1, self.maximum()))
        self.scroll_to(self.first + moves[action] if action in moves else dragged_to)
