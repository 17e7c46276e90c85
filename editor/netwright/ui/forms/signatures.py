"""The model's signatures, and the files that are attached to it."""

from collections.abc import Callable
from functools import partial

from netwright.errors import DataError
from netwright.graph import Attachment, Signature, Value
from netwright.text import byte_size, counted
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.menus import Command
from netwright.ui.forms.notes import show_text
from netwright.ui.forms.page import ListSection, Page


class Signatures(ListSection):
    """Each signature, and then its inputs and outputs."""

    def __init__(self, page: Page) -> None:
        super().__init__(page, "Signatures")
        self._context = page.context

    def refresh(self) -> None:
        rows: list[Callable[[], Entry]] = []
        for each in self._context.model.signatures:
            rows.append(partial(self._signature, each))
            rows += (partial(self._alias, each, "input", *alias) for alias in each.inputs)
            rows += (partial(self._alias, each, "output", *alias) for alias in each.outputs)
        self.display(rows, lambda position: rows[position]())

    def _signature(self, signature: Signature) -> Entry:
        detail = f"{signature.graph.name or 'unnamed graph'} · {counted(len(signature.graph.nodes), 'node')}"
        rename = partial(self._context.document.rename_signature, signature.key)
        visit = partial(self._context.open_graph, signature.graph)
        return Entry(signature.key, detail, "", visit, partial(self._commands, signature.key, rename))

    def _alias(self, signature: Signature, noun: str, name: str, value: Value) -> Entry:
        def rename(new: str) -> None:
            side = "inputs" if noun == "input" else "outputs"
            self._context.document.rename_signature_entry(signature.key, name, new, side)  # type: ignore[arg-type]

        return Entry(name, value.name, noun, partial(self._context.go_to, value), partial(self._commands, name, rename))

    def _commands(self, name: str, rename: Callable[[str], None]) -> list[Command]:
        from netwright.ui.forms.prompt import Prompt, Question

        return [Command("Rename…", lambda: Prompt(self.section, "Rename", rename, Question("Name", text=name)))]


class Attachments(ListSection):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "Attached")
        attached = page.context.document.attachments
        self.display(attached, lambda position: self._entry(attached[position]))

    def _entry(self, attachment: Attachment) -> Entry:
        return Entry(attachment.name, byte_size(attachment.size), action=partial(self._open, attachment))

    def _open(self, attachment: Attachment) -> None:
        try:
            show_text(self, attachment.name, attachment.text())
        except DataError as error:
            self.section.report(str(error))
