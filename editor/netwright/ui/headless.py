"""Drawing a model to a file with no display."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from netwright.api import collector_paused
from netwright.graph import Model, Type, Value
from netwright.progress import Progress, portion
from netwright.ui import theme
from netwright.ui.canvas.export import export
from netwright.ui.diagram.faces import NodeFaces
from netwright.ui.diagram.view import View, draw


def render(
    model: Model, view: View, path: Path, theme_name: str, inferred: Mapping[Value, Type], progress: Progress
) -> None:
    if QGuiApplication.instance() is None:
        QGuiApplication(["netwright", "-platform", "offscreen"])
    with collector_paused():
        _, diagram = draw(model, view, NodeFaces(model), None, portion(progress, 0, 0.5))
        export(diagram, path, theme.named(theme_name), inferred, portion(progress, 0.5, 1))
