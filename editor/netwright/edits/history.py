"""Transactions, and unlimited undo and redo."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from netwright.errors import CancelledError, EditError
from netwright.graph import Graph, Model, Type, Value
from netwright.progress import Progress, ignore_progress, paced, portion, share_of

if TYPE_CHECKING:
    from netwright.edits.primitives import Primitive

Listener = Callable[[Sequence["Primitive"]], None]
Item = TypeVar("Item")
Result = TypeVar("Result")

_STRIDE = 256  # primitives between reports of progress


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
        self.shapeless: dict[Value, bool] = {}
        """Values of the main graph with no stored size at or after them; True if with no type or output either."""


class Step:
    """What one command or one gesture did, and so one step of undo."""

    progress: Progress = staticmethod(ignore_progress)
    """Of the work that is still to do. A step has its own only while it is open, since a journal keeps its fields."""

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
        if not len(self.primitives) % _STRIDE:
            self.progress(0)

    def through(self, items: Collection[Item], share: float = 0.8) -> Iterator[Item]:
        """The items, for a loop that is about `share` of the work that is left. It can be cancelled before each."""
        whole = self.progress
        for done, item in enumerate(items):
            if whole is not ignore_progress:
                self.progress = share_of(whole, done, 1, len(items), 0, share)
            yield item
        if items and whole is not ignore_progress:
            self.progress = portion(whole, share, 1)

    def inverse(self) -> list[Primitive]:
        return [primitive.inverse() for primitive in reversed(self.primitives)]


class Attendant:
    """Whoever waits for a change. A script just waits; the window has an attendant that keeps it alive meanwhile."""

    @contextmanager
    def attending(self, label: str) -> Iterator[Progress]:
        """Around each transaction, undo and redo, inner ones too. The model is whole when the outermost ends."""
        yield ignore_progress

    def run(self, work: Callable[[], Result]) -> Result:
        """Do a part of the change that may take long, on any thread."""
        return work()


class History:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.attendant = Attendant()
        self._recorders: list[Listener] = []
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
        """Have `listener` called with the primitives that each edit, undo and redo applied.

        With `first` that is the last part of the work: before the others hear, and on the attendant's choice of thread.
        """
        (self._recorders if first else self._listeners).append(listener)

    def unsubscribe(self, listener: Listener) -> None:
        (self._recorders if listener in self._recorders else self._listeners).remove(listener)

    @contextmanager
    def transaction(self, label: str = "", progress: Progress = ignore_progress) -> Iterator[Step]:
        """One step. If the block raises, or is cancelled, the model is as it was; if it does nothing, there is no step.

        A transaction inside another becomes part of it, and listeners hear of both when the outer one ends.
        `progress` takes the place of the outer one's, or of the attendant's.
        """
        self._check_not_frozen()
        outer = self._open
        with self._opened(label, progress) as step:
            try:
                yield step
                step.progress(1)
            except BaseException:
                self.attendant.run(lambda: self._take_back(step))
                raise
            finally:
                del step.progress
            if outer:
                outer.label = outer.label or (step.label if step.primitives else "")
                outer.primitives += step.primitives
                outer.calls += step.calls
                outer.unsorted |= step.unsorted
            elif step.primitives:
                self.steps[self.position :] = [step]
                self.position += 1
                self._record(step.primitives)
        if step.primitives and not outer:
            self._announce(step.primitives)

    def through(self, items: Collection[Item]) -> Iterator[Item]:
        """`Step.through`, for a loop of commands that is all of the open transaction's work."""
        assert self._open
        return self._open.through(items, 1)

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
        """Undo or redo until `position` steps are in effect. If that is cancelled, it stays where it was."""
        self._check_idle()
        position = max(0, min(position, len(self.steps)))
        if position == self.position:
            return
        with self._opened("Undo" if position < self.position else "Redo", ignore_progress) as journey:
            self.attendant.run(lambda: self._travel(journey, position))
            self._record(journey.primitives)
        self._announce(journey.primitives)

    def announce_no_change(self) -> None:
        """After a change that was taken back. Listeners redo the work that may have read the model in the middle."""
        self._record(())
        self._announce(())

    @contextmanager
    def _opened(self, label: str, progress: Progress) -> Iterator[Step]:
        with self.attendant.attending(label) as attended:
            outer, step = self._open, Step(self._model, self._findings, label)
            step.progress = progress if progress is not ignore_progress else outer.progress if outer else attended
            self._open = step
            try:
                yield step
            finally:
                self._open = outer

    def _travel(self, journey: Step, position: int) -> None:
        undone = self.steps[position : self.position]
        primitives = [primitive for step in reversed(undone) for primitive in step.inverse()]
        primitives += (primitive for step in self.steps[self.position : position] for primitive in step.primitives)
        try:
            for primitive in paced(primitives, journey.progress, stride=_STRIDE):
                primitive.apply(self._model)
                journey.primitives.append(primitive)
            journey.progress(1)
        except CancelledError:
            self._take_back(journey)
            raise
        self._forget_findings(undone)
        self.position = position

    def _take_back(self, step: Step) -> None:
        for primitive in step.inverse():
            primitive.apply(self._model)
        if step.primitives:
            self._forget_findings([step])

    def _forget_findings(self, undone: list[Step]) -> None:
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

    def _record(self, primitives: Sequence[Primitive]) -> None:
        self.attendant.run(lambda: [recorder(primitives) for recorder in list(self._recorders)])

    def _announce(self, primitives: Sequence[Primitive]) -> None:
        for listener in list(self._listeners):
            listener(primitives)
