"""The fields of a model's header."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from netwright.ops.parsing import format_string
from netwright.ui.forms.context import Context
from netwright.ui.forms.field_table import FieldTable
from netwright.ui.forms.typed import number_from, string_from


class HeaderForm(FieldTable):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self._document = context.document
        self.setFocusProxy(context.guard(self.add("Graph", self._rename), "rename", context.model.graph))
        for label, parameter, read in (
            ("Producer", "producer_name", string_from),
            ("Producer version", "producer_version", string_from),
            ("Domain", "domain", string_from),
            ("Model version", "model_version", number_from),
            ("IR version", "ir_version", number_from),
        ):
            noun = label if label.startswith("IR") else label.lower()
            context.guard(self.add(label, partial(self._set, parameter, partial(read, noun=noun))), "set_header")

    def refresh(self) -> None:
        model = self._document.model
        self.display(
            {
                "Graph": format_string(model.graph.name),
                "Producer": format_string(model.producer_name),
                "Producer version": format_string(model.producer_version),
                "Domain": format_string(model.domain),
                "Model version": str(model.model_version),
                "IR version": str(model.format_version),
            }
        )

    def _rename(self, text: str) -> None:
        self._document.rename(self._document.graph, string_from(text, "name"))

    def _set(self, parameter: str, read: Callable[[str], Any], text: str) -> None:
        self._document.set_header(**{parameter: read(text)})
