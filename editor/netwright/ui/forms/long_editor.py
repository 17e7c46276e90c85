"""The editor of a long list or string. It turns into text only when opened, and then only a stretch at a time."""

from typing import Any

from PySide6.QtWidgets import QWidget

from netwright.graph import Kind
from netwright.ops.parsing import format_value, parse_value
from netwright.text import counted
from netwright.ui.forms.binding import Binding, summary
from netwright.ui.forms.boxes import row, show_if
from netwright.ui.forms.editors import Editor
from netwright.ui.forms.fields import AreaField
from netwright.ui.forms.labels import Line, Link

STRETCH = 5000
_PER_LINE = 100  # Qt lays out a whole line at a time, however little of it is seen
_LONG_LIST = 16
_LONG_TEXT = 200


def is_long(kind: Kind, value: Any) -> bool:
    if value is None or kind not in (Kind.STRING, Kind.STRINGS, Kind.INTS, Kind.FLOATS, Kind.TYPES):
        return False
    if kind is Kind.STRING:
        return len(value) > _LONG_TEXT
    return len(value) > _LONG_LIST or (kind is Kind.STRINGS and sum(map(len, value)) > _LONG_TEXT)


class LongEditor(Editor):
    """What is committed takes the place of the stretch on show. The rest is not even parsed."""

    wide = True

    def __init__(self, parent: QWidget, binding: Binding) -> None:
        super().__init__(parent, binding)
        self._noun = "character" if binding.spec.kind is Kind.STRING else "item"
        self._start = 0
        self._replacing = False
        self._area: AreaField | None = None
        self._summary = Line(self, role="muted")
        self._edit = Link(self, "Edit", self.open)
        self._edit.setAccessibleName(binding.name)
        self.body.addLayout(row(self._summary, self._edit))
        self.setFocusProxy(self._edit)

    def open(self) -> None:
        self._area = AreaField(self, self.binding.name, self._apply)
        self._area.draft.judged.connect(self.binding.report)
        self._area.draft.reverted.connect(self.refresh)
        self._place = Line(self, role="muted")
        self._pager = (
            Link(self, "‹", lambda: self._turn(-STRETCH)),
            Link(self, "›", lambda: self._turn(STRETCH)),
            Link(self, "Replace all", self._replace_all),
        )
        self._pager[0].setAccessibleName("Previous")
        self._pager[1].setAccessibleName("Next")
        self.hold(self._area)
        self.body.addLayout(row(self._place, *self._pager))
        self.refresh()
        self._area.show()
        self._area.setFocus()
        self._summary.hide()
        self._edit.hide()
        self._edit.setAccessibleName("")

    def refresh(self) -> None:
        kind, value = self.binding.spec.kind, self.binding.value
        count = len(value or ())
        whole = self.binding.absence if value is None else counted(count, self._noun)
        if self._area is None:
            self._summary.setText(whole + summary(kind, value, ": "))
            return
        self._replacing = False
        self._start = min(self._start, max(count - 1, 0) // STRETCH * STRETCH)
        stop = min(self._start + STRETCH, count)
        self._area.setPlaceholderText("")
        self._area.draft.display(_text(kind, value[self._start : stop]) if count else "")
        self._place.setText(f"{self._start + 1:,}–{stop:,} of {count:,}" if count > STRETCH else whole)
        for link, useful in zip(self._pager, (self._start > 0, stop < count, True), strict=True):
            show_if(link, count > STRETCH)
            link.setEnabled(useful)

    def _turn(self, distance: int) -> None:
        if self._area and self._area.draft.commit():
            self._start += distance
            self.refresh()

    def _replace_all(self) -> None:
        if self._area:
            self._replacing = True
            self._area.draft.display("")
            self._area.setPlaceholderText(f"Type or paste what replaces all the {self._noun}s.")
            self._place.setText("")
            self._area.setFocus()

    def _apply(self, text: str) -> None:
        with self.binding.parsing():
            typed = parse_value(self.binding.spec.kind, text)
        old = self.binding.value
        if old and not self._replacing:
            typed = old[: self._start] + typed + old[self._start + STRETCH :]
        self.binding.set(typed)


def _text(kind: Kind, value: Any) -> str:
    if kind in (Kind.STRING, Kind.TYPES):
        return format_value(kind, value)
    return ",\n".join(format_value(kind, value[at : at + _PER_LINE]) for at in range(0, len(value), _PER_LINE))
