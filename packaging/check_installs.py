"""Install Netwright as users do, each way in a new environment outside the checkout, and try it there.

The wheel is built from the working tree into dist/, and gets the pinned dependencies. The git URL gives the last
commit, with the newest dependencies that pyproject.toml allows.
"""

import argparse
import tempfile
from pathlib import Path

from environments import PACKAGING, PINNED, ROOT, Environment


def install_wheel(environment: Environment) -> None:
    for old in (ROOT / "dist").glob("netwright-*.whl"):
        old.unlink()
    environment.python("-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", ROOT / "dist", ROOT)
    environment.install(*PINNED, *(ROOT / "dist").glob("netwright-*.whl"))


def install_from_git(environment: Environment) -> None:
    environment.install(f"git+{ROOT.as_uri()}")


def main() -> None:
    ways = {"wheel": install_wheel, "git": install_from_git}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", nargs="?", choices=ways, help="only this one")
    chosen = parser.parse_args().way
    for way in [chosen] if chosen else ways:
        print(f"Installing from {way}", flush=True)
        with tempfile.TemporaryDirectory(prefix="netwright-") as folder:
            environment = Environment(Path(folder))
            ways[way](environment)
            environment.python(PACKAGING / "try_window.py")
            environment.python(PACKAGING / "try_command.py", environment.scripts / "netwright")


if __name__ == "__main__":
    main()
