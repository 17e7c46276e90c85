"""The links that make a value an input, an output or a constant."""

from collections.abc import Iterator
from functools import partial

from netwright import ops
from netwright.errors import EditError
from netwright.graph import Value
from netwright.ui.forms.boxes import dispose, holds_focus
from netwright.ui.forms.labels import Link
from netwright.ui.forms.menus import Command
from netwright.ui.forms.page import Page, Section
from netwright.ui.forms.prompt import Prompt, Question


class Roles(Section):
    def __init__(self, page: Page, value: Value) -> None:
        super().__init__(page, "Role")
        self._value = value
        self._links: dict[str, Link] = {}
        self.body.setSpacing(3)

    def refresh(self) -> None:
        commands = {each.title: each for each in self._commands()}
        for title in self._links.keys() - commands.keys():
            if holds_focus(self._links[title]):
                self.take_focus()
            self.body.removeWidget(self._links[title])
            dispose(self._links.pop(title))
        for position, (title, command) in enumerate(commands.items()):
            if title not in self._links:
                self._links[title] = link = Link(self.content, title, command.run)
                link.setEnabled(not command.hindrance)
                link.setToolTip(command.hindrance)
                self.body.insertWidget(position, link)
        self.report("")

    def _commands(self) -> Iterator[Command]:
        document, value = self.context.document, self._value
        if value.returned_by:
            yield self.command("Unmark as output", partial(document.remove_output, value), "remove_output")
        else:
            yield self.command("Mark as output", partial(document.add_output, value), "add_output")
        if value in value.graph.inputs:
            if value.graph.owner is None:
                yield self.command("Make it a constant", self._fix, "input_to_initializer")
            if value.tensor and value.graph.owner is None:
                yield self.command("Drop its default", self._release, "initializer_to_input")
            yield self.command("Remove this input", partial(document.remove_input, value), "remove_input")
        elif ops.constant_of(document.model, value):
            yield self.command("Make it an input", self._release, "initializer_to_input")
            if value.graph is document.graph:
                keep = partial(document.initializer_to_input, value, keep_default=True)
                yield self.command("Make it an input with this default", keep, "keep_default")
        else:
            yield self.command("Make it an input" if value.dangling else "Cut here, to an input", self._cut, "cut")

    def _fix(self) -> None:
        fix = partial(self.context.document.input_to_initializer, self._value)
        if self._value.tensor:
            fix()
        else:
            Prompt(self, "Make it a constant", fix, Question("Values", "Its values, such as [1, 3] or 0.5"))

    def _release(self) -> None:
        self._follow(self.context.document.initializer_to_input(self._value))

    def _cut(self) -> None:
        """Where the command cannot tell the type, it says so and the type is asked for."""
        cut, known = partial(self.context.document.cut, self._value), self.context.inferred.get(self._value)
        try:
            new = cut()
        except EditError:
            question = Question("Type", "Its type, such as float32[1, 64]", str(known or ""))
            Prompt(self, "Cut", lambda text: self._follow(cut(text)), question)
            raise
        self._follow(new)

    def _follow(self, new: Value) -> None:
        if new is not self._value:
            self.context.go_to(new)
