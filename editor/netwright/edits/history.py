"""Transactions, and unlimited undo and redo."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from netwright.errors import EditError
from netwright.graph import Graph, Model, Type, Value

if TYPE_CHECKING:
    from netwright.edits.primitives import Primitive

Listener = Callable[[Sequence["Primitive"]], None]


class Call(NamedTuple):
    """A command as a recipe keeps it."""

    command: str
    arguments: dict[str, Any]
    """As `netwright.edits.arguments` encodes them."""
    label: str
    saw: dict[str, str]
    """The fingerprints of the weights that it replaced, by name."""
    size: int
    """How many primitives it took."""


class Findings:
    """What earlier steps found out, which spares later ones a walk over the whole graph. It changes no result."""

    def __init__(self) -> None:
        self.sorted: set[Graph] = set()
        self.shapeless: set[Value] = set()
        """Values of the main graph with no stored size at or after them."""


class Step:
    """What one command or one gesture did, and so one step of undo."""

    def __init__(self, model: Model, findings: Findings, label: str = "") -> None:
        self.model = model
        self.findings = findings
        self.label = label
        self.primitives: list[Primitive] = []
        self.calls: list[Call] = []
        self.saw: dict[str, str] = {}
        self.unsorted: dict[Graph, None] = {}
        """The graphs whose nodes were out of order before this step rewired them."""
        self.retyped: dict[Value, Type | None] = {}
        """The inputs that it gave a type, each with the type that the stored ones after it still go by."""
        self.alike: list[tuple[Value, Value]] = []
        """Values, each with one that takes its place and has its shape by definition."""

    def do(self, primitive: Primitive) -> None:
        primitive.apply(self.model)
        self.primitives.append(primitive)

    def inverse(self) -> list[Primitive]:
        return [primitive.inverse() for primitive in reversed(self.primitives)]


class History:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._listeners: list[Listener] = []
        self._frozen_because = ""
        self._findings = Findings()
        self._open: Step | None = None
        self.steps: list[Step] = []
        self.position = 0
        """How many of the steps are in effect. The rest can be redone."""
        self.saved: Step | None = None
        """The latest step at the last save."""

    @property
    def latest(self) -> Step | None:
        return self.steps[self.position - 1] if self.position else None

    @property
    def undone(self) -> Step | None:
        """The step that redo would bring back."""
        return self.steps[self.position] if self.position < len(self.steps) else None

    @property
    def modified(self) -> bool:
        return self.latest is not self.saved

    def mark_saved(self) -> None:
        self.saved = self.latest

    def subscribe(self, listener: Listener, first: bool = False) -> None:
        """Have `listener` called with the primitives that each edit, undo and redo applied."""
        self._listeners.insert(0 if first else len(self._listeners), listener)

    def unsubscribe(self, listener: Listener) -> None:
        self._listeners.remove(listener)

    @contextmanager
    def transaction(self, label: str = "") -> Iterator[Step]:
        """One step. If the block raises, the model is as it was; if it does nothing, there is no step.

        A transaction inside another becomes part of it, and listeners hear of both when the outer one ends.
        """
        self._check_not_frozen()
        outer, step = self._open, Step(self._model, self._findings, label)
        self._open = step
        try:
            yield step
        except BaseException:
            self._replay([step], step.inverse())
            raise
        finally:
            self._open = outer
        if outer:
            outer.label = outer.label or (step.label if step.primitives else "")
            outer.primitives += step.primitives
            outer.calls += step.calls
            outer.unsorted |= step.unsorted
        elif step.primitives:
            self.steps[self.position :] = [step]
            self.position += 1
            self._announce(step.primitives)

    @contextmanager
    def frozen(self, reason: str) -> Iterator[None]:
        """Refuse all changes, for as long as another thread needs the model to hold still."""
        self._check_idle()
        self._frozen_because = reason
        try:
            yield
        finally:
            self._frozen_because = ""

    def go_to(self, position: int) -> None:
        """Undo or redo until `position` steps are in effect."""
        self._check_idle()
        position = max(0, min(position, len(self.steps)))
        undoing = [primitive for step in reversed(self.steps[position : self.position]) for primitive in step.inverse()]
        redoing = [primitive for step in self.steps[self.position : position] for primitive in step.primitives]
        self._replay(self.steps[position : self.position], undoing + redoing)
        self.position = position
        if undoing or redoing:
            self._announce(undoing + redoing)

    def _replay(self, undone: list[Step], primitives: list[Primitive]) -> None:
        for primitive in primitives:
            primitive.apply(self._model)
        if primitives:
            self._findings.shapeless.clear()
        for step in undone:
            self._findings.sorted.difference_update(step.unsorted)

    def _check_idle(self) -> None:
        self._check_not_frozen()
        if self._open:
            raise EditError("A step is still under way; undo, redo and save after it.")

    def _check_not_frozen(self) -> None:
        if self._frozen_because:
            raise EditError(self._frozen_because)

    def _announce(self, primitives: Sequence[Primitive]) -> None:
        for listener in list(self._listeners):
            listener(primitives)
