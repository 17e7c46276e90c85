"""The inputs or the outputs of a graph: links to them, and adding, removing and reordering."""

from functools import partial

from netwright.graph import DTYPES, Function, Graph, Value
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.menus import Command
from netwright.ui.forms.page import ListSection, Page


class Interface(ListSection):
    """It is part of the first picture, so what asks for a new one is imported when that is wanted."""

    def __init__(self, page: Page, graph: Graph, inputs: bool) -> None:
        super().__init__(page, "Inputs" if inputs else "Outputs")
        self._context, self._graph, self._inputs = page.context, graph, inputs
        self._values = graph.inputs if inputs else graph.outputs
        self._noun = "input" if inputs else "output"
        ask = self._ask_input if inputs else self._ask_output
        self.section.offer("+", f"Add an {self._noun}", ask, f"add_{self._noun}")

    def refresh(self) -> None:
        self.display(self._values, self._entry, keep=True)

    def _entry(self, position: int) -> Entry:
        value = self._values[position]
        detail = self._context.type_text(value) + (" · has a default" if value.tensor else "")
        go, commands = partial(self._context.go_to, value), partial(self._commands, position)
        return Entry(value.name, detail, action=go, commands=commands, wraps=True)

    def _commands(self, position: int) -> list[Command]:
        last = len(self._values) - 1
        moves = {"Move to Top": 0, "Move Up": position - 1, "Move Down": position + 1, "Move to Bottom": last}
        return [
            *(
                self.section.command(title, partial(self._move, position, target), f"reorder_{self._noun}s")
                for title, target in moves.items()
                if target != position and 0 <= target <= last
            ),
            self.section.command("Remove", partial(self._remove, self._values[position]), f"remove_{self._noun}"),
        ]

    def _move(self, position: int, target: int) -> None:
        document, order = self._context.document, list(self._values)
        order.insert(target, order.pop(position))
        (document.reorder_inputs if self._inputs else document.reorder_outputs)(order, self._graph)

    def _remove(self, value: Value) -> None:
        if self._inputs:
            self._context.document.remove_input(value)
        else:
            self._context.document.remove_output(value, self._graph)

    def _ask_input(self) -> None:
        from netwright.ui.forms.prompt import Prompt, Question
        from netwright.ui.forms.typed import string_from

        def add(name: str, dtype: str, shape: str) -> None:
            declared = dtype.strip() or None, shape.strip() or None
            self._context.document.add_input(string_from(name.strip(), "name"), *declared, self._graph)

        usual = "" if isinstance(self._graph, Function) else "float32"
        Prompt(
            self.section,
            "Add",
            add,
            Question("Name of the new input"),
            Question("Element type", text=usual, suggestions=lambda: list(DTYPES)),
            Question("Shape", "Shape, such as 1x3x224x224"),
        )

    def _ask_output(self) -> None:
        from netwright.ui.forms.completion import names_in_scope
        from netwright.ui.forms.prompt import Prompt, Question
        from netwright.ui.forms.sources import value_named

        def add(name: str) -> None:
            self._context.document.add_output(value_named(self._context.model, self._graph, name), self._graph)

        Prompt(self.section, "Add", add, Question("Value to give", suggestions=partial(names_in_scope, self._graph)))
