"""List what differs between two models, and exit with 1 if more than inner names do."""

from __future__ import annotations

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING

import netwright
from netwright.cli import FINE, FOUND
from netwright.cli.running import add_run_options, run_options
from netwright.cli.terminal import open_model, progress_bar
from netwright.errors import Error
from netwright.text import printable

if TYPE_CHECKING:
    from netwright.analysis.diff import Change, Diff
    from netwright.analysis.running.comparison import Comparison
    from netwright.analysis.running.deviation import Deviation
    from netwright.analysis.running.parting import Parting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="A")
    parser.add_argument("new", type=Path, metavar="B")
    parser.add_argument("--json", action="store_true", help="print JSON, with every name that differs")
    parser.add_argument("--run", action="store_true", help="also run both on the same inputs, named as in B")
    add_run_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.run and (arguments.input or arguments.dim or arguments.seed or arguments.library):
        raise Error("--input, --dim, --seed and --library need --run.")
    old, new = open_model(arguments.old), open_model(arguments.new)
    with progress_bar("Comparing") as progress:
        diff = netwright.diff(old, new, progress=progress)
    comparison = None
    try:
        if arguments.run:
            with progress_bar("Running") as progress:
                comparison = new.compare(old, **run_options(arguments, new), progress=progress)
    finally:  # the diff stands even if a model does not run
        if arguments.json:
            print(json.dumps(_as_json(diff, comparison), indent=2))
        else:
            _print(diff, comparison)
    return FOUND if diff.changes or diff.renamed_ports or (comparison and not comparison.close) else FINE


def _print(diff: Diff, comparison: Comparison | None) -> None:
    renamed = [printable(f"renamed {each.subject}: {each.old} → {each.new}") for each in diff.renamed_ports]
    print(*diff.changes, *renamed, f"{diff.tally()}.", sep="\n")
    if comparison:
        print("", *(f"output {each.title}: {printable(str(each.deviation))}" for each in comparison.outputs), sep="\n")
        if comparison.parting:
            print(f"They part at {comparison.parting}")
        if comparison.beyond_rounding:
            print(f"They part by more than rounding at {comparison.beyond_rounding}")
        print(comparison.verdict(), *comparison.notes)


def _as_json(diff: Diff, comparison: Comparison | None) -> dict[str, object]:
    found: dict[str, object] = {
        "changes": list(map(_change, diff.changes)),
        "renamed": [each._asdict() for each in diff.renamings],
    }
    if comparison:
        found["run"] = {
            "identical": comparison.identical,
            "close": comparison.close,
            "outputs": [
                {"old": each.old and each.old.name, "new": each.new and each.new.name, **_figures(each.deviation)}
                for each in comparison.outputs
            ],
            "parting": _parting(comparison.parting),
            "beyond_rounding": _parting(comparison.beyond_rounding),
            "notes": comparison.notes,
        }
    return found


def _change(change: Change) -> dict[str, object]:
    return {
        "change": change.verb,
        "subject": change.subject,
        "where": change.where,
        "detail": change.detail,
        "old": change.old and change.old.name,
        "new": change.new and change.new.name,
    }


def _parting(parting: Parting | None) -> dict[str, object] | None:
    if parting is None:
        return None
    node = parting.node
    return {"node": node.name, "op_type": node.op_type, "value": parting.value.name, **_figures(parting.deviation)}


def _figures(deviation: Deviation) -> dict[str, object]:
    return {
        "max_absolute_error": _number(deviation.absolute),
        "max_relative_error": _number(deviation.relative),
        "cosine_similarity": _number(deviation.cosine),
        "close": deviation.close,
        "mismatch": deviation.mismatch or None,
    }


def _number(number: float) -> float | None:
    """JSON has neither NaN nor infinity."""
    return number if math.isfinite(number) else None
