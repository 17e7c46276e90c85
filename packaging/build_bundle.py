"""Build the standalone bundle for this system in dist/, try it, and pack it."""

import argparse
import platform
import shutil
import sys
from pathlib import Path

from environments import PACKAGING, PINNED, ROOT, Environment
from licence_texts import gather

_BUILD, _DIST = ROOT / "build" / "bundle", ROOT / "dist"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--licences",
        type=Path,
        required=sys.platform != "linux",
        metavar="FOLDER",
        help="what licence_texts.py has gathered on Debian or Ubuntu; there, it runs by itself",
    )
    licences = (parser.parse_args().licences or gather(_BUILD / "licences")).absolute()

    environment = Environment(_BUILD / "venv")
    environment.install(*PINNED, f"{ROOT}[bundle]")
    places = "--workpath", _BUILD, "--distpath", _DIST
    spec = PACKAGING / "netwright.spec"
    environment.python("-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, spec, "--", licences)

    bundle = _DIST / ("Netwright.app" if sys.platform == "darwin" else "netwright")
    command = bundle / ("Contents/MacOS/netwright" if sys.platform == "darwin" else "netwright")
    environment.python(PACKAGING / "try_command.py", command)
    name = f"netwright-{platform.system()}-{platform.machine()}".lower()
    archive = shutil.make_archive(str(_DIST / name), "zip" if sys.platform == "win32" else "gztar", _DIST, bundle.name)
    print(f"Built {archive}, {Path(archive).stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
