"""An operator's documentation, in place."""

import re

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent

from netwright.ops import Arity, OperatorSpec, Parameter
from netwright.ui.forms.page import Page, Section
from netwright.ui.forms.prose import Passage, Prose


class Documentation(Section):
    """It is typeset only once it is unfolded and scrolled into view."""

    def __init__(self, page: Page, spec: OperatorSpec) -> None:
        super().__init__(page, "Documentation")
        self._spec = spec
        self.heading.toggled.connect(self._typeset)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.body.count():
            QTimer.singleShot(0, self, self._typeset)

    def _typeset(self) -> None:
        if self.body.count() or not self.heading.isChecked():
            return
        if self._spec.since_version:
            prose = Prose(self.content)
            prose.setProperty("role", "muted")
            prose.show_markdown(_markdown(self._spec))
            self.body.addWidget(prose)
        else:  # a function's doc comes from the model, and so is plain text of any length
            passage = Passage(self.content)
            passage.display(self._spec.doc)
            self.body.addWidget(passage)


def _markdown(spec: OperatorSpec) -> str:
    paragraphs = [spec.doc]
    paragraphs += [_term(each.name, f"attribute, {each.kind.value}", each.doc) for each in spec.attributes.values()]
    paragraphs += [_parameter(each, "input") for each in spec.inputs]
    paragraphs += [_parameter(each, "output") for each in spec.outputs]
    variables = {each.type_variable: each.types for each in (*spec.inputs, *spec.outputs) if each.type_variable}
    paragraphs += [_term(name, "type", ", ".join(types)) for name, types in variables.items()]
    return "\n\n".join(paragraphs)


def _parameter(parameter: Parameter, noun: str) -> str:
    arity = "" if parameter.arity is Arity.SINGLE else f"{parameter.arity.value} "
    return _term(
        parameter.name, f"{arity}{noun}, {parameter.type_variable or ', '.join(parameter.types)}", parameter.doc
    )


def _term(name: str, kind: str, doc: str) -> str:
    unindented = re.sub(r"\n +", "\n", doc)  # or Markdown would take the lines for code
    return f"**{name}** · {kind}\N{LINE SEPARATOR}{unindented}"
