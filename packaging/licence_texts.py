"""Gather the licence texts that wheels leave out, on Debian or Ubuntu: python packaging/licence_texts.py FOLDER"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Qt itself, and the libraries that its wheels carry but Debian packages apart.
_PACKAGES = re.compile(
    r"(libqt6core6|libqt6svg6|libicu\d+|libharfbuzz0b|libpcre2-16-0|libpng16-16|libdouble-conversion3|libmd4c0|libb2-1"
    r"|libfreetype6|zlib1g)(t64)?"
)


def gather(folder: Path) -> Path:
    shutil.copytree("/usr/share/common-licenses", folder, dirs_exist_ok=True)
    (within := folder / "within-qt").mkdir(exist_ok=True)
    packages = list(filter(_PACKAGES.fullmatch, subprocess.check_output(["apt-cache", "pkgnames"], text=True).split()))
    if not any("qt6core" in name for name in packages):
        sys.exit("apt does not know Qt's packages, whose notices go with the bundle. Run “apt-get update”.")
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "download", "-qq", *packages], cwd=scratch, check=True)
        for archive in list(Path(scratch).glob("*.deb")):
            subprocess.run(["dpkg-deb", "--extract", archive, scratch], check=True)
        for notice in Path(scratch).glob("usr/share/doc/*/copyright"):
            shutil.copy(notice, within / notice.parent.name)
    return folder


if __name__ == "__main__":
    gather(Path(sys.argv[1]))
