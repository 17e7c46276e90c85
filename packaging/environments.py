"""Virtual environments for the scripts in this folder."""

import os
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGING = ROOT / "packaging"
PINNED = ("--constraint", PACKAGING / "constraints.txt")


class Environment:
    def __init__(self, folder: Path) -> None:
        """Creates it, unless it is there."""
        self.scripts = folder / ("Scripts" if os.name == "nt" else "bin")
        if not self.scripts.is_dir():
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")

    def python(self, *arguments: str | Path) -> None:
        """Run its Python, which then sees neither PYTHONPATH nor the current folder."""
        subprocess.run([self.scripts / "python", "-E", "-P", *arguments], check=True)

    def install(self, *arguments: str | Path) -> None:
        self.python("-m", "pip", "install", "--quiet", *arguments)
