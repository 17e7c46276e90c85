#!/usr/bin/env python3
"""Set Netwright up in .venv, and run it. This needs only Python.

python run.py [ARGUMENT...]             the window, or any netwright command
python run.py test [ARGUMENT...]        the tests, with no display
python run.py lint                      ruff, mypy and import-linter
python run.py benchmark [ARGUMENT...]   the benchmark
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
PINS = ROOT / "packaging" / "constraints.txt"


def install(extra: str) -> None:
    """Install the project with one of its extras, unless that has been done for these very requirements."""
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing what Netwright needs in {ENVIRONMENT}. This is done once.", file=sys.stderr)
    if not shutil.which("pip", path=SCRIPTS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", str(PINS), "--editable"]
    subprocess.run([*command, f".[{extra}]" if extra else "."], cwd=ROOT, check=True)
    subprocess.run([PYTHON, "-m", "compileall", "-q", "editor"], cwd=ROOT, check=True)  # pip leaves that to first use
    stamp.write_text(wanted)


def install_system_packages(needs_qt: bool) -> None:
    """As root on Debian or Ubuntu, as in a container. Anyone else is told what to install, if it is needed now."""
    if sys.platform != "linux":
        return
    libraries = runpy.run_path(str(ROOT / "editor" / "netwright" / "ui" / "system.py"))["missing_packages"](window=True)
    for_venv = [] if find_spec("ensurepip") else [f"python3.{sys.version_info.minor}-venv"]  # Debian splits it off
    missing = for_venv + libraries
    if shutil.which("apt-get") and os.geteuid() == 0:
        if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
            missing.append("fonts-dejavu-core")
        if missing:
            print(f"Installing the system packages that Netwright needs: {' '.join(missing)}", file=sys.stderr)
            quietly = {"env": {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, "stdout": subprocess.DEVNULL}
            subprocess.run(["apt-get", "update"], check=True, **quietly)
            subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *missing], check=True, **quietly)
    elif for_venv or (libraries and needs_qt):
        print(
            f"Netwright needs system packages that are not installed. On Debian or Ubuntu run “sudo apt-get install "
            f"{' '.join(missing)}”; elsewhere, install the packages of the same libraries.",
            file=sys.stderr,
        )
        sys.exit(2)


def main(arguments: "list[str]") -> int:
    tasks = {
        "test": [[PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]],
        "lint": [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [str(SCRIPTS / "lint-imports")],
        ],
        "benchmark": [[PYTHON, "-m", "tests.benchmarks", *arguments[1:]]],
    }
    task = arguments[0] if arguments and arguments[0] in tasks else ""
    try:
        install_system_packages(needs_qt=task in ("test", "benchmark"))  # the window and `render` look for themselves
        install(task)
    except subprocess.CalledProcessError as error:
        print(f"The set-up stopped, because this failed: {' '.join(error.cmd)}", file=sys.stderr)
        return 2
    if not task:
        return subprocess.call([str(SCRIPTS / "netwright"), *arguments])
    return int(any([subprocess.call(command, cwd=ROOT) for command in tasks[task]]))  # noqa: C419 - all are to run


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this is the one file that an older Python may run
        sys.exit("Netwright needs Python 3.11 or newer.")
    sys.exit(main(sys.argv[1:]))
