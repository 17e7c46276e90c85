"""Ties an editor to one attribute."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from netwright.errors import EditError
from netwright.graph import Attribute, Kind
from netwright.ops import AttributeSpec
from netwright.ops.constraints import refusal
from netwright.ops.parsing import UnfitError, format_value
from netwright.text import quoted
from netwright.ui.forms.fields import attempt
from netwright.ui.forms.holders import MIXED, Holder
from netwright.ui.forms.labels import one_line


@dataclass(frozen=True)
class Binding:
    """An editor keeps its holder, so late typing reaches the same nodes whatever is selected by then."""

    holder: Holder
    spec: AttributeSpec
    report: Callable[[str], None]
    """Shows a refusal beside the editor; "" clears it."""

    @property
    def name(self) -> str:
        return one_line(self.spec.name)

    @property
    def attribute(self) -> Attribute | None:
        return self.holder.attribute(self.spec.name)

    @property
    def value(self) -> Any:
        """None if the attribute is unset, is a reference, or is not of the kind that the editor edits."""
        attribute = self.attribute
        return attribute.value if attribute and attribute.kind is self.spec.kind else None

    @property
    def absence(self) -> str:
        """What to show where `value` is None."""
        attribute, spec = self.attribute, self.spec
        if attribute is MIXED:
            return "mixed"
        if attribute and attribute.reference:
            return f"the caller’s {quoted(attribute.reference)}"
        if attribute:
            return f"stored as {attribute.kind.value}{summary(attribute.kind, attribute.value, ': ')}"
        if spec.default is None:
            return "required" if spec.required else "not set"
        label = spec.choices.get(spec.default) if not spec.kind.is_list else None
        return f"{label or summary(spec.kind, spec.default) or 'a ' + spec.kind.value} (default)"

    def set(self, value: object) -> None:
        self.holder.set(self.spec, value)

    def unset(self) -> None:
        self.holder.unset(self.spec.name)

    def open(self) -> None:
        """Show the graph or the tensor whole."""
        if opener := self.holder.opener(self.value, self.spec.name):
            opener()

    def attempt(self, edit: Callable[[], None]) -> None:
        """Make an edit that has no text field to be refused in."""
        attempt(edit, self.report)

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Words a parser's refusal as any other: with the operator, the attribute and what is expected."""
        try:
            yield
        except UnfitError as error:
            raise EditError(refusal(self.holder.op_type, self.spec, str(error))) from None


def summary(kind: Kind, value: Any, prefix: str = "") -> str:
    """The start of a value of numbers, strings or types, however long it is. Other kinds have none."""
    if value is None or kind.item not in (Kind.INT, Kind.FLOAT, Kind.STRING, Kind.TYPE):
        return ""
    if kind is Kind.STRING:
        value = value[:60]
    elif kind.is_list:
        value = [item[:60] if isinstance(item, str) else item for item in value[:20]]
    return prefix + (one_line(format_value(kind, value)) or "empty")
