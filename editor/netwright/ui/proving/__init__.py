"""Running, comparing and diffing in the window. The menus import this at launch, so it imports nothing itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Qt

if TYPE_CHECKING:
    from netwright.ui.proving.bench import Bench
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow

BENCH = "bench"
"""The name of the `Bench` among the children of its tab."""


def bench_of(tab: ModelTab | None) -> Bench | None:
    """None until something has been asked of it."""
    return cast("Bench | None", tab and tab.findChild(QObject, BENCH, Qt.FindChildOption.FindDirectChildrenOnly))


def current_bench(window: MainWindow) -> Bench:
    """That of the current tab, which must be ready."""
    from netwright.ui.proving.bench import Bench

    assert window.ready_tab
    return bench_of(window.ready_tab) or Bench(window, window.ready_tab)


def colouring(window: MainWindow) -> str:
    """What the boxes of the current tab are coloured by, or "" for their categories."""
    found = bench_of(window.ready_tab)
    return found.colours.mode if found else ""


def compare_with_original(window: MainWindow) -> None:
    """Run the current model as opened and as edited, and show how they differ under the canvas."""
    if window.ready_tab:
        current_bench(window).compare()
