"""The section of a node's inputs, or of its outputs."""

from functools import cache, partial
from itertools import islice

from netwright.ops.specs import UNBOUNDED
from netwright.ui.forms.boxes import dispose, holds_focus, show_if
from netwright.ui.forms.entries import Entry, EntryList
from netwright.ui.forms.fields import drop_typing
from netwright.ui.forms.menus import Command
from netwright.ui.forms.page import Page, Section
from netwright.ui.forms.port_rows import InputRow, OutputRow, PortRow, Side, value_entry

_MOST_OFFERED = 5  # an operator with more inputs shows its omitted ones only when asked
_MOST_ROWS = 16


class PortSection(Section):
    """Each has a row. Where there are very many they are a list, and only the open and the chosen ones have rows."""

    def __init__(self, page: Page, side: Side) -> None:
        super().__init__(page, f"{side.noun.capitalize()}s")
        self._side = side
        self._rows: dict[int, PortRow] = {}
        self._list: EntryList | None = None
        self._count = len(side.values)
        self._chosen: range = range(0)
        """Positions that were asked for. One beyond the last input is no edit until something is typed in it."""
        self._add = None
        if len(side.counts) > 1:
            self._add = self.offer("+", f"Add an {side.noun}", self._extend, f"add_node_{side.noun}")

    def refresh(self) -> None:
        side, count = self._side, len(self._side.values)
        if count < self._count:
            self._chosen = range(0)
        self._count = count
        many = count > _MOST_ROWS
        gaps = islice((at for at, value in enumerate(side.values) if value is None), _MOST_ROWS)
        shown = max(count, side.counts.start)
        if side.inputs and len(side.formal) <= _MOST_OFFERED:
            shown = max(shown, len(side.formal))
        self._keep_rows(sorted({*(gaps if many else range(shown)), *self._chosen}))
        if many and self._list is None:
            self._list = EntryList(self.content, self.heading.text())
            self.body.addWidget(self._list)
        if self._list:
            self._list.display(count if many else 0, cache(self._entry))  # or a repaint would read constants again
        room = max(count, max(shown, self._chosen.stop) if side.counts.stop < UNBOUNDED else 0) + 1 < side.counts.stop
        if self._add:
            show_if(self._add, room)
        show_if(self, bool(self._rows or many or room))
        self.report("")

    def first_open(self) -> PortRow | None:
        """The first row that needs a value and has none."""
        rows = (self._rows[at] for at in sorted(self._rows) if not self._side.is_optional(at))
        return next((row for row in rows if self._side.at(row.position) is None), None)

    def _keep_rows(self, positions: list[int]) -> None:
        for position in self._rows.keys() - set(positions):
            row = self._rows.pop(position)
            drop_typing(row)
            if holds_focus(row):
                self.take_focus()
            self.body.removeWidget(row)
            dispose(row)
        for index, position in enumerate(positions):
            if position not in self._rows:
                self._rows[position] = (InputRow if self._side.inputs else OutputRow)(
                    self.content, self._side, position
                )
                self.body.insertWidget(index, self._rows[position])
            self._rows[position].refresh()

    def _entry(self, position: int) -> Entry:
        side = self._side
        commands = [Command("Edit", partial(self._choose, range(position, position + 1)))]
        if side.is_removable(position):
            commands.append(self.command("Remove", partial(side.remove, position), f"remove_node_{side.noun}"))
        entry = value_entry(side.context, side.node, side.at(position), side.name(position))
        return entry._replace(commands=lambda: commands)

    def _extend(self) -> None:
        side, count = self._side, len(self._side.values)
        if side.inputs:
            self._choose(range(count, max(count + 1, len(side.formal))))
            return
        position = (*side.values, None).index(None)
        if self.attempt(lambda: side.context.document.add_node_output(side.node)):
            self._choose(range(position, position + 1))

    def _choose(self, positions: range) -> None:
        self._chosen = positions
        self.unfold()
        self.refresh()
        self._rows[positions[0]].start_typing()
