"""What surrounds an edit in the window: where its boxes go, what is selected afterwards, and how a refusal is told."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from netwright.errors import Error
from netwright.graph import Node, Value
from netwright.progress import Progress
from netwright.ui.tasks import run_task

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

Point = tuple[float, float]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@contextmanager
def edit(tab: ModelTab, at: Point | None = None, label: str = "", reveal: bool = True) -> Iterator[list[Node | Value]]:
    """One step of undo. What the block adds to the list is selected afterwards, and its first node is put `at`."""
    made: list[Node | Value] = []
    try:
        with tab.document.step(label):
            yield made
            if at and made and isinstance(made[0], Node):
                tab.follower.pins = {made[0]: at}
    finally:
        tab.follower.pins, tab.follower.unplaced = {}, set()
    if made:
        tab.canvas.select(made)
        if reveal:
            tab.browser.bring_into_view(made[0])


def guarded(tab: ModelTab, act: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """For what runs later than its action, such as at the end of a drag."""

    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            act(*args, **kwargs)
        except Error as error:
            tab.failed.emit(error)

    return run


def waited_for(tab: ModelTab, label: str, work: Callable[[Progress], Result]) -> Result:
    """For work on the model that is mostly quick, and whose result is needed now. It is attended as an edit is."""
    attendant = tab.document.history.attendant
    with attendant.attending(label) as progress:
        return attendant.run(lambda: work(progress))


def in_background(
    tab: ModelTab, label: str, work: Callable[[Progress], Result], done: Callable[[Result], object]
) -> None:
    """For work that reads much of the model, which holds still meanwhile."""

    def frozen(progress: Progress) -> Result:
        with tab.document.history.frozen(f"Wait for this to end: {label}"):
            return work(progress)

    tab.busy_card.watch(run_task(tab, frozen, guarded(tab, done), tab.failed.emit), label)
