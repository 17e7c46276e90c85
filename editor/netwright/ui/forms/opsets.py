"""The operator sets that a model or a function imports."""

from functools import partial

from netwright.graph import Function
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import one_line
from netwright.ui.forms.page import ListSection, Page
from netwright.ui.forms.prompt import Prompt, Question
from netwright.ui.forms.typed import number_from, string_from


class Opsets(ListSection):
    def __init__(self, page: Page, function: Function | None = None) -> None:
        super().__init__(page, "Opsets")
        self._document, self._function = page.context.document, function
        self._owner = function or page.context.model
        self.section.offer("+", "Add an opset", self._ask_new, "set_opset")

    def refresh(self) -> None:
        self.display(self._owner.opsets, self._entry, keep=True)

    def _entry(self, position: int) -> Entry:
        domain, version = self._owner.opsets[position]
        change = self.section.command("Change Version…", partial(self._ask_version, domain, version), "set_opset")
        remove = self.section.command(
            "Remove", lambda: self._document.set_opset(domain, None, self._function), "set_opset"
        )
        action = None if change.hindrance else change.run
        return Entry(domain or "default", f"version {version}", action=action, commands=lambda: [change, remove])

    def _set(self, domain: str, version: str) -> None:
        self._document.set_opset(domain, number_from(version, "opset’s version"), self._function)

    def _ask_new(self) -> None:
        def add(domain: str, version: str) -> None:
            self._set(string_from(domain.strip(), "domain"), version)

        Prompt(self.section, "Add", add, Question("Opset domain", "Domain, such as ai.onnx.ml"), Question("Version"))

    def _ask_version(self, domain: str, version: int) -> None:
        question = Question("Version", f"Version of {one_line(domain) or 'the default domain'}", str(version))
        Prompt(self.section, "Set, and convert no node", partial(self._set, domain), question)
