"""Every feature through the window, the command line and Python, on a small model and on four large ones."""

import shutil

import netwright
from tests.benchmarks.bench import NETWRIGHT
from tests.benchmarks.in_python import insert_here_and_there

SMALL = "minilm"
TENFOLD = {
    "20,000 nodes": "2,000 nodes",
    **{f"10,000 {what}": f"1,000 {what}" for what in ("branches", "subgraphs", "consumers")},
}
"""Each large model, and one of its kind at a tenth of the size."""


def _on_every_model(bench, measure):
    return {name: measure(bench.model(name)) for name in (SMALL, *TENFOLD.values(), *TENFOLD)}


def _cell(seconds, at_a_tenth=None):
    if seconds is None:
        return "–"
    return f"{seconds:.2f} s" + (f", {seconds / at_a_tenth:.0f}×" if at_a_tenth and seconds >= 0.1 else "")


def _rows(seconds):
    """`seconds` is by model and feature. A feature that does not apply to a model is missing, or None."""
    yield "", SMALL, *TENFOLD
    for feature in dict.fromkeys(feature for features in seconds.values() for feature in features):
        large = (_cell(seconds[name].get(feature), seconds[tenth].get(feature)) for name, tenth in TENFOLD.items())
        yield feature, _cell(seconds[SMALL].get(feature)), *large


def menus(bench):
    """Every feature in the window"""
    found = _on_every_model(bench, lambda path: bench.report("tour", path))
    rows = _rows({name: {feature: each[0] for feature, each in tour.items()} for name, tour in found.items()})
    yield *next(rows), "Longest stall"
    for row in rows:
        yield *row, f"{max(tour[row[0]][1] for tour in found.values() if row[0] in tour):.0f} ms"


def commands(bench):
    """Every command, as a whole process"""

    def measure(path):
        (out := bench.folder / "out").mkdir()
        document = netwright.open(path)
        result = document.graph.outputs[0].name
        insert_here_and_there(document)
        document.save_recipe(out / "edits.json")
        seconds = {
            words[0]: bench.run([*NETWRIGHT, *words], allowed=(0, 1)).seconds
            for words in (
                ["info", path],
                ["check", path],
                ["shapes", path, "--json"],
                ["render", path, "--flat", "-o", out / "graph.svg"],
                ["convert", path, "--external-data", "-o", out / "converted.onnx"],
                ["extract", path, "--outputs", result, "-o", out / "part.onnx"],
                ["apply", out / "edits.json", path, "-o", out / "edited.onnx"],
                ["diff", path, out / "edited.onnx"],
                ["run", path],
            )
        }
        shutil.rmtree(out)
        return seconds

    return _rows(_on_every_model(bench, measure))


def python(bench):
    """Every feature in Python"""
    return _rows(_on_every_model(bench, lambda path: bench.report("in_python", path)))
