"""List every problem of a model, and exit with 1 if any is an error."""

import argparse
import json
from pathlib import Path

from netwright.analysis.problems import Examination, Problem, Severity, examine, tally
from netwright.api import collector_paused
from netwright.child import ChildError
from netwright.cli import FINE, FOUND
from netwright.cli.terminal import open_model, progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--json", action="store_true", help="print the problems as JSON")


def run(arguments: argparse.Namespace) -> int:
    model = open_model(arguments.model).model
    stages: list[Examination] = []
    try:
        with progress_bar("Checking") as progress, collector_paused():
            problems = examine(model, progress, stages.append).problems
    except ChildError:
        _print(stages[-1].problems, arguments.json, complete=False)
        raise
    _print(problems, arguments.json, complete=True)
    return FOUND if any(problem.severity is Severity.ERROR for problem in problems) else FINE


def _print(problems: list[Problem], as_json: bool, complete: bool) -> None:
    if as_json:
        print(json.dumps({"complete": complete, "problems": list(map(_as_json, problems))}, indent=2))
    else:
        print(*problems, tally(problems) if complete else "The check did not finish.", sep="\n")


def _as_json(problem: Problem) -> dict[str, str | None]:
    node, value = problem.node, problem.value
    return {
        "severity": problem.severity,
        "message": problem.message,
        "where": problem.where,
        "graph": problem.graph.name,
        "node": node.name if node else None,
        "op_type": node.op_type if node else None,
        "value": value.name if value else None,
    }
