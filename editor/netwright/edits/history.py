"""Transactions, and unlimited undo and redo."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from netwright.edits.primitives import Primitive
from netwright.errors import EditError
from netwright.graph import Model

Listener = Callable[[Sequence[Primitive]], None]


@dataclass(eq=False)
class Step:
    """What one command did, and so one step of undo."""

    model: Model
    label: str = ""
    primitives: list[Primitive] = field(default_factory=list)

    def do(self, primitive: Primitive) -> None:
        primitive.apply(self.model)
        self.primitives.append(primitive)

    def inverse(self) -> list[Primitive]:
        return [primitive.inverse() for primitive in reversed(self.primitives)]


class History:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._listeners: list[Listener] = []
        self._saved: Step | None = None
        self._frozen_because = ""
        self.steps: list[Step] = []
        self.position = 0
        """How many of the steps are in effect. The rest can be redone."""

    @property
    def latest(self) -> Step | None:
        return self.steps[self.position - 1] if self.position else None

    @property
    def undone(self) -> Step | None:
        """The step that redo would bring back."""
        return self.steps[self.position] if self.position < len(self.steps) else None

    @property
    def modified(self) -> bool:
        return self.latest is not self._saved

    def mark_saved(self) -> None:
        self._saved = self.latest

    def subscribe(self, listener: Listener) -> None:
        """Have `listener` called with the primitives that each edit, undo and redo applied."""
        self._listeners.append(listener)

    def unsubscribe(self, listener: Listener) -> None:
        self._listeners.remove(listener)

    @contextmanager
    def transaction(self) -> Iterator[Step]:
        """One step. If the block raises, the model is as it was; if it does nothing, there is no step."""
        self._check_not_frozen()
        step = Step(self._model)
        try:
            yield step
        except BaseException:
            for primitive in step.inverse():
                primitive.apply(self._model)
            raise
        if step.primitives:
            self.steps[self.position :] = [step]
            self.position += 1
            self._announce(step.primitives)

    @contextmanager
    def frozen(self, reason: str) -> Iterator[None]:
        """Refuse all changes, for as long as another thread needs the model to hold still."""
        self._check_not_frozen()
        self._frozen_because = reason
        try:
            yield
        finally:
            self._frozen_because = ""

    def go_to(self, position: int) -> None:
        """Undo or redo until `position` steps are in effect."""
        self._check_not_frozen()
        position = max(0, min(position, len(self.steps)))
        undoing = [primitive for step in reversed(self.steps[position : self.position]) for primitive in step.inverse()]
        redoing = [primitive for step in self.steps[self.position : position] for primitive in step.primitives]
        for primitive in undoing + redoing:
            primitive.apply(self._model)
        self.position = position
        if undoing or redoing:
            self._announce(undoing + redoing)

    def _check_not_frozen(self) -> None:
        if self._frozen_because:
            raise EditError(self._frozen_because)

    def _announce(self, primitives: Sequence[Primitive]) -> None:
        for listener in list(self._listeners):
            listener(primitives)
