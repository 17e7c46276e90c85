"""Draw a model as SVG, PNG or PDF, or write the drawing's geometry as JSON."""

import argparse
import sys
from pathlib import Path

from netwright.cli import FINE
from netwright.cli.terminal import open_model, progress_bar
from netwright.errors import Error
from netwright.text import printable
from netwright.ui import system


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.{svg,png,pdf,json}")
    parser.add_argument("--flat", action="store_true", help="draw every node, with no groups")
    parser.add_argument("--left-to-right", action="store_true", help="instead of top to bottom")
    parser.add_argument("--hide-shape-arithmetic", action="store_true", help="leave out Shape → Gather → Concat chains")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")


def run(arguments: argparse.Namespace) -> int:
    if obstacle := system.obstacle(window=False):
        raise Error(obstacle)
    model = open_model(arguments.model).model

    from netwright.analysis.shapes import infer_types
    from netwright.ui.canvas.export import check_suffix
    from netwright.ui.diagram.view import View
    from netwright.ui.headless import render

    inferred = {}
    if check_suffix(arguments.output) != ".json":
        try:
            with progress_bar("Inferring shapes") as progress:
                inferred = infer_types(model, progress)
        except Error as error:
            print(f"netwright: Only stored shapes are shown. {printable(str(error))}", file=sys.stderr)
    view = View(model.graph, arguments.flat or None, arguments.left_to_right, arguments.hide_shape_arithmetic)
    with progress_bar("Drawing") as progress:
        render(model, view, arguments.output, arguments.theme, inferred, progress)
    return FINE
