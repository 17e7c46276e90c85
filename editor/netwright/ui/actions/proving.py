"""The Run menu. What it does is imported when it is first used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from netwright.ui import proving
from netwright.ui.actions.action import Action, Menu

if TYPE_CHECKING:
    from netwright.ui.proving.bench import Bench
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow


def _on_bench(
    text: str,
    run: Callable[[Bench], object],
    *keys: str,
    when: Callable[[ModelTab], object] = lambda tab: True,
    checked: Callable[[MainWindow], object] | None = None,
) -> Action:
    return Action(
        text,
        lambda window: run(proving.current_bench(window)),
        keys,
        enabled=lambda window: window.tab and window.tab.editable and when(window.tab),
        checked=checked,
    )


def _colouring(text: str, mode: str) -> Action:
    return _on_bench(
        text, lambda bench: bench.colour_by(mode), checked=lambda window: proving.colouring(window) == mode
    )


RUN = Menu(
    "&Run",
    (
        _on_bench("&Run the Model", lambda bench: bench.run(), "F5"),
        _on_bench("Run with &Inputs…", lambda bench: bench.choose_inputs(bench.run), "Shift+F5"),
        _on_bench(
            "Show Actual &Values",
            lambda bench: bench.show_selected(),
            when=lambda tab: tab.inspected(),
        ),
        _on_bench("Go to the First &NaN or Infinity", lambda bench: bench.find_non_finite()),
        None,
        _on_bench("&Compare with the Original", lambda bench: bench.compare(), "Ctrl+F5"),
        _on_bench("&Diff Against the Saved File", lambda bench: bench.diff_with_saved(), when=lambda tab: tab.path),
        _on_bench("Diff Against &Another File…", lambda bench: bench.choose_and_diff()),
        None,
        _colouring("Colour by Cate&gory", ""),
        _colouring("Colour by Measured &Time", "time"),
        _colouring("Colour by &Weight Size", "weights"),
        _colouring("Colour by &Multiply-Accumulates", "macs"),
    ),
)
