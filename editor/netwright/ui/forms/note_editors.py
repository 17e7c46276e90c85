"""The editors of a description and of a metadata entry."""

from PySide6.QtWidgets import QWidget

from netwright.errors import EditError
from netwright.graph import Graph, Model, Node, Value
from netwright.ops.parsing import format_string
from netwright.text import quoted
from netwright.ui.forms.context import Context
from netwright.ui.forms.fields import AreaField
from netwright.ui.forms.page import Section
from netwright.ui.forms.prompt import Prompt, Question
from netwright.ui.forms.typed import string_from

Noted = Model | Graph | Node | Value

_MOST_EDITED = 30_000  # characters; Qt lays out a whole line at a time
_TOO_LONG = "Too long to edit here. What you type replaces it."


class DocField(AreaField):
    def __init__(self, parent: QWidget, name: str, context: Context, element: Noted) -> None:
        super().__init__(parent, name, self._apply)
        self._document, self._element = context.document, element
        self.setFixedHeight(self.fontMetrics().lineSpacing() * 7)

    def display(self, doc: str) -> None:
        fits = len(doc) <= _MOST_EDITED
        self.setPlaceholderText("Shift+Enter starts a new line." if fits else _TOO_LONG)
        self.draft.follow("\n".join(map(format_string, doc.split("\n"))) if fits else "")

    def _apply(self, text: str) -> None:
        self._document.set_doc(string_from(text, "description"), self._element)


def ask_entry(section: Section, context: Context, element: Noted, old: tuple[str, str] | None) -> None:
    """For a new metadata entry, or for one in the place of `old`."""
    old_key, old_text = old or ("", "")
    fits = len(old_text) <= _MOST_EDITED

    def apply(typed_key: str, typed_text: str) -> None:
        entries, key = list(element.notes.metadata), string_from(typed_key, "key")
        text = string_from(typed_text, "value") if fits or typed_text else old_text
        if not key:
            raise EditError("A metadata entry needs a key.")
        if key != old_key and any(key == each for each, _ in entries):
            raise EditError(f"There is already an entry with the key {quoted(key)}.")
        if old in entries and (key != old_key or sum(each == key for each, _ in entries) > 1):
            entries[entries.index((old_key, old_text))] = key, text
            context.document.replace_metadata(entries, element)
        else:
            context.document.set_metadata(key, text, element)

    value = Question("Value", text=format_string(old_text)) if fits else Question("Value", _TOO_LONG)
    Prompt(section, "Set" if old else "Add", apply, Question("Key", text=format_string(old_key)), value)
