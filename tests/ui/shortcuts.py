"""The generated part of docs/shortcuts.md."""

from pathlib import Path

from PySide6.QtGui import QKeySequence

DOC = Path(__file__).parents[2] / "docs" / "shortcuts.md"
MARK = "<!-- The rest is written by scripts/make_docs.py. -->\n"


def with_current_tables(window):
    lines = []
    for menu, actions in window.menus.shortcuts(QKeySequence.SequenceFormat.PortableText).items():
        rows = [f"| {name} | {', '.join(f'`{each}`' for each in keys)} |" for name, keys in actions]
        lines += ["", f"## {menu}", "", "| Action | Keys |", "|---|---|", *rows] if rows else []
    return DOC.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
