"""Typing, pasting and replacing the values in a tensor view."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from netwright.api.weights import read_npy
from netwright.edits.literals import refusing, tensor_from
from netwright.errors import CancelledError, EditError, Error
from netwright.graph import DTYPES, Node, Tensor, Value, dtype_of
from netwright.progress import Progress, ignore_progress
from netwright.text import counted, quoted
from netwright.ui.tasks import Result
from netwright.ui.tensors.cells import parse_cell, split_block
from netwright.ui.tensors.frame import Frame
from netwright.ui.tensors.sheet import Sheet, coordinates
from netwright.ui.tensors.subject import Subject

MOST_PASTED = 10_000
"""The clipboard is split into cells on the window's thread, and more would stall it."""


def enter(frame: Frame, subject: Subject, sheet: Sheet, text: str) -> None:
    """Set the element at the cursor. A refused text stays in the editor, to be corrected."""
    try:
        elements = _parse(sheet.tensor, {sheet.cursor: text}, ignore_progress)
        subject.document.set_elements(subject.value, elements, only_for=subject.only_for(frame))
    except CancelledError:
        frame.table.close_editor()
    except Error as error:
        frame.report(error)
    else:
        frame.table.close_editor()


def paste(frame: Frame, subject: Subject, sheet: Sheet, text: str) -> None:
    """Set a block of elements from the selection's corner on, all or none."""
    corner = sheet.selected_span().start

    def prepare(progress: Progress) -> dict[int, object]:
        return _parse(sheet.tensor, texts, progress)

    def apply(value: Value, elements: dict[int, object], only_for: Node | None) -> str:
        subject.document.set_elements(value, elements, only_for=only_for)
        return f"Pasted {counted(len(elements), 'value')}."

    try:
        texts = sheet.place(_clipboard_block(text, sheet.tensor.dtype), corner)
    except Error as error:
        frame.report(error)
    else:
        _edit_after(frame, subject, "Pasting…", prepare, apply)


def replace(frame: Frame, subject: Subject, old: Tensor, path: Path) -> None:
    """Give the weight the shape and the values in a .npy file. It keeps its element type, if that is a known one."""

    def prepare(progress: Progress) -> Tensor:
        array = read_npy(path, old.dtype)
        with refusing(f"Cannot take the values from {quoted(path.name)}"):
            new = tensor_from(array, old.dtype if old.dtype in DTYPES else dtype_of(array))
        progress(1)  # a Cancel during the reading takes effect here
        return new

    def apply(value: Value, new: Tensor, only_for: Node | None) -> str:
        subject.document.set_tensor(value, new, only_for=only_for, dtype=new.dtype)
        changed = (
            "" if (new.dtype, new.shape) == (old.dtype, old.shape) else f" It was {old.type}, and is now {new.type}."
        )
        return f"Replaced from {quoted(path.name)}.{changed}"

    _edit_after(frame, subject, "Reading…", prepare, apply)


def _edit_after(
    frame: Frame,
    subject: Subject,
    label: str,
    prepare: Callable[[Progress], Result],
    apply: Callable[[Value, Result, Node | None], str],
) -> None:
    """Prepare in the background, then ask about sharing, edit, and say what was done."""

    def finish(before: object, prepared: Result) -> None:
        try:
            if subject.document.history.latest is not before:
                raise EditError("The model was edited meanwhile, so these values were not set.")
            frame.say(apply(subject.value, prepared, subject.only_for(frame)))
        except Error as error:
            frame.report(error)

    frame.run(label, prepare, partial(finish, subject.document.history.latest))


def _clipboard_block(text: str, dtype: str) -> list[list[str]]:
    block = split_block(text, dtype) if text else []
    if not (count := sum(map(len, block))):
        raise EditError("The clipboard has no values.")
    if count > MOST_PASTED:
        raise EditError(f"The clipboard has {count:,} values, and a paste takes {MOST_PASTED:,}; use .npy for more.")
    return block


def _parse(tensor: Tensor, texts: dict[int, str], progress: Progress) -> dict[int, object]:
    elements: dict[int, object] = {}
    for index, text in texts.items():
        progress(len(elements) / len(texts))
        with refusing(f"Cannot set {coordinates(index, tensor.shape) or 'the value'}"):
            elements[index] = parse_cell(text, tensor.dtype)
    return elements
