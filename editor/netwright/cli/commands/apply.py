"""Replay a recipe of edits on a model.

At the first step that does not fit, it stops with the reason and writes nothing.
"""

import argparse
from pathlib import Path

from netwright.cli import FINE
from netwright.cli.terminal import open_model, progress_bar
from netwright.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE.json")
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="where to save the result")


def run(arguments: argparse.Namespace) -> int:
    document = open_model(arguments.model)
    with progress_bar("Applying") as progress:
        document.apply_recipe(arguments.recipe, progress=progress)
    with progress_bar("Saving") as progress:
        document.save(arguments.output, progress=progress)
    for step in document.history.steps:
        for call in (call for call in step.calls if call.size):
            print(printable(call.label))
    print(f"Saved {printable(str(arguments.output))}")
    return FINE
