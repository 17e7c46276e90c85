"""Weights and recipes, to and from files."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from netwright.graph import Tensor, Value
from netwright.text import counted, quoted
from netwright.ui import dialogs
from netwright.ui.editing.outcome import in_background, waited_for

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow


def _destination(window: MainWindow, tab: ModelTab, title: str, ending: str, kind: str) -> Path | None:
    suggestion = window.files.folder() / f"{Path(tab.name).stem}{ending}"
    return dialogs.choose_destination(window, title, suggestion, {suggestion.suffix: kind})


def export_weights(window: MainWindow, tab: ModelTab) -> None:
    if path := _destination(window, tab, "Export all weights", ".npz", "NumPy archives"):
        in_background(
            tab,
            "Exporting the weights…",
            lambda progress: tab.document.export_weights(path, progress=progress),
            lambda _: window.say(f"Exported the weights to {quoted(path.name)}."),
        )


def import_weights(window: MainWindow, tab: ModelTab) -> None:
    def replace(tensors: Mapping[Value, Tensor]) -> None:
        tab.document.set_tensors(tensors)
        window.say(
            f"Replaced {counted(len(tensors), 'weight')}." if tensors else "The model has those weights already."
        )

    if path := dialogs.choose_file(window, "Import weights", window.files.folder(), "NumPy archives (*.npz)"):
        in_background(
            tab, "Reading the weights…", lambda progress: tab.document.read_weights(path, progress=progress), replace
        )


def save_recipe(window: MainWindow, tab: ModelTab) -> None:
    if path := _destination(window, tab, "Save the edits as a recipe", "-edits.json", "Recipes"):
        in_background(
            tab,
            "Saving the recipe…",
            lambda progress: tab.document.save_recipe(path, progress=progress),
            lambda _: window.say(f"Saved {quoted(path.name)}. Replay it with “netwright apply”."),
        )


def apply_recipe(window: MainWindow, tab: ModelTab) -> None:
    if path := dialogs.choose_file(window, "Apply a recipe", window.files.folder(), "Recipes (*.json)"):
        tab.document.apply_recipe(path)
        window.say(f"Applied {quoted(path.name)}.")


def copy_script(window: MainWindow, tab: ModelTab) -> None:
    script = waited_for(tab, "Write the script", lambda progress: tab.document.to_script())
    QGuiApplication.clipboard().setText(script)
    window.say("The edits are on the clipboard as a Python script.")
