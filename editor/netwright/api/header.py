"""The commands for names, the header, docs and metadata."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from netwright import edits
from netwright.api.base import Editor
from netwright.errors import EditError
from netwright.graph import Element, Function, Graph, Model, Node, Value

Subject = Model | Graph | Node | Value | str | None
"""What notes are of: by default the model. A string names a value."""


class HeaderCommands(Editor):
    def rename(self, element: Node | Value | Graph | str, name: str) -> None:
        """Rename a node, a graph, a function or a value, wherever it is mentioned. A string names a value."""
        self._run(edits.names.rename, self._element(element), name)

    def set_header(
        self,
        *,
        producer_name: str | None = None,
        producer_version: str | None = None,
        domain: str | None = None,
        model_version: int | None = None,
        ir_version: int | None = None,
    ) -> None:
        self._run(edits.header.set_header, producer_name, producer_version, domain, model_version, ir_version)

    def set_opset(self, domain: str, version: int | None, function: Function | None = None) -> None:
        """Add, change or with None remove an import of the model or of a function. No node is converted."""
        if function is not None and not isinstance(self._graph(function), Function):
            raise EditError("Only the model and its functions import opsets.")
        self._run(edits.header.set_opset, domain, version, function)

    def set_doc(self, text: str, of: Subject = None) -> None:
        self._run(edits.header.set_doc, text, self._subject(of))

    def set_metadata(self, key: str, text: str | None, of: Subject = None) -> None:
        """None removes the entry."""
        self._run(edits.header.set_metadata, key, text, self._subject(of))

    def replace_metadata(self, entries: Mapping[str, str] | Iterable[tuple[str, str]], of: Subject = None) -> None:
        pairs = list(entries.items() if isinstance(entries, Mapping) else entries)
        self._run(edits.header.replace_metadata, pairs, self._subject(of))

    def _subject(self, of: Subject) -> Element | None:
        return None if of is None or of is self.model else self._element(of)  # type: ignore[arg-type]
