"""The Tools menu. What it does is imported when it is first used."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from netwright.ui.actions.action import Action, Menu, on_tab

if TYPE_CHECKING:
    from netwright.ui.window import MainWindow


def _job(text: str, command: str) -> Action:
    def run(window: MainWindow) -> None:
        from netwright.ui.jobs.starting import start

        start(window, command)

    return Action(text, run, enabled=lambda window: window.tab and window.tab.editable, command=command)


_INTEGER_INTERFACE = replace(
    on_tab(
        "Strip &Quantize and Dequantize at the Boundary",
        lambda tab: tab.document.strip_boundary_quantization(),
        when=lambda tab: tab.editable,
    ),
    command="strip_boundary_quantization",
)

JOBS = Menu(
    "&Tools",
    (
        _job("Make the Batch &Dynamic…", "make_batch_dynamic"),
        _job("&Freeze Dimensions…", "freeze_dimensions"),
        _job("&Simplify", "simplify"),
        None,
        _job("Convert the O&pset…", "convert_opset"),
        _job("Convert the I&R Version…", "convert_ir_version"),
        _job("Convert to Float&16…", "convert_to_float16"),
        None,
        _job("&Merge with Another Model…", "merge"),
        _job("In&line Functions", "inline_functions"),
        _job("&Write Inferred Shapes", "store_shapes"),
        None,
        _INTEGER_INTERFACE,
    ),
)
