"""The generated part of docs/shortcuts.md."""

from pathlib import Path

from netwright.ui.actions import table
from netwright.ui.actions.menus import flattened, plain

DOC = Path(__file__).parents[2] / "docs" / "shortcuts.md"
MARK = "<!-- The rest is written by scripts/make_docs.py. -->\n"


def with_current_tables(window):
    lines = []
    for menu in table.MENUS:
        rows = []
        for action in filter(None, flattened(menu)):
            keys = dict.fromkeys(each if isinstance(each, str) else None for each in action.keys)
            first = window.menus.action(plain(action.text)).shortcut().toString()
            if keys:
                spelt = dict.fromkeys(each or first for each in keys)
                rows.append(f"| {plain(action.text)} | {', '.join(f'`{each}`' for each in spelt)} |")
        lines += ["", f"## {plain(menu.text)}", "", "| Action | Keys |", "|---|---|", *rows] if rows else []
    return DOC.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
