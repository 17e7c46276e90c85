"""The question before a change to a constant that several nodes use."""

from PySide6.QtWidgets import QWidget

from netwright.errors import CancelledError
from netwright.graph import Node, Value
from netwright.text import counted, quoted
from netwright.ui import dialogs

_HERE = "&This Use Only"


def ask_which_uses(parent: QWidget, value: Value, user: Node | None) -> Node | None:
    """The `only_for` of an edit to `value`, which was reached through `user`: None stands for all uses.

    Asks only if `user` shares the value with another node or a graph's outputs. Raises `CancelledError` on Cancel.
    """
    if user is None or user not in value.uses:
        return None
    others = len(set(value.uses)) - 1
    if not others and not value.returned_by:
        return None
    sharers = counted(others, "other node") if others else "the graph’s outputs"
    fact = f"{quoted(user.name or user.op_type)} shares {quoted(value.name)} with {sharers}."
    answer = dialogs.ask(
        parent, f"{fact}\n\nChange it for all of them, or give this node a copy of its own?", _HERE, "&All Uses"
    )
    if answer is None:
        raise CancelledError("Cancelled.")
    return user if answer == _HERE else None
