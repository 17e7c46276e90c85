"""Measure Netwright against its targets, beside its peers, in one run. docs/speed.md explains each row.

Needs Xvfb and chromium on the PATH, and about 15 GB of free disk for the part on huge models.
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import parts
from tests.benchmarks.bench import Bench


def main():
    parser = argparse.ArgumentParser(prog="python run.py benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts.ALL)}; by default all")
    parser.add_argument("--rounds", type=int, default=5, help="launches of which the median is taken")
    parser.add_argument("--keep", type=Path, help="a folder in which generated models and pictures are kept")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts.ALL):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch, Bench(arguments.keep or Path(scratch), arguments.rounds) as bench:
        for name in arguments.parts or parts.ALL:
            print(
                f"\n### {parts.ALL[name].__doc__}\n\n| What | Netwright | Against | Target | |\n|---|---|---|---|---|"
            )
            for row in parts.ALL[name](bench):
                verdict = {True: "met", False: "**missed**", None: ""}[row.met]
                print(f"| {row.what} | {row.ours} | {row.peer} | {row.target} | {verdict} |", flush=True)


main()
