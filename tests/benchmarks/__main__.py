"""Measure Netwright against its targets, beside its peers, in one run. docs/speed.md explains each row.

Needs Xvfb and chromium on the PATH, and about 15 GB of free disk for the part on huge models.
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import features, targets
from tests.benchmarks.bench import Bench, Row

PARTS = {part.__name__: part for part in (*targets.ALL, features.menus, features.commands, features.python)}
VERDICTS = {True: "met", False: "**missed**", None: ""}


def print_cells(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(rows):
    """Of `Row`s, or of tuples of which the first has the headings."""
    for index, row in enumerate(rows):
        has_target = isinstance(row, Row)
        if index == 0:
            print_cells(*(("What", "Netwright", "Against", "Target", "") if has_target else row))
            print("|---" * len(row) + "|")
        if has_target:
            print_cells(*row[:-1], VERDICTS[row.met])
        elif index:
            print_cells(*row)


def main():
    parser = argparse.ArgumentParser(prog="python run.py benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=5, help="launches of which the median is taken")
    parser.add_argument("--keep", type=Path, help="a folder in which generated models and pictures are kept")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch, Bench(arguments.keep or Path(scratch), arguments.rounds) as bench:
        for name in arguments.parts or PARTS:
            print(f"\n## {PARTS[name].__doc__}\n")
            print_table(PARTS[name](bench))


main()
