"""The licence notices of whatever a bundle holds, taken from where each of its files was installed."""

import csv
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE|ThirdPartyNotices)(?!.*\.pyc?$)", re.IGNORECASE)
_STANDARD_TEXTS = {"LGPL-3.0": ("LGPL-3", "GPL-3"), "Apache": ("Apache-2.0",)}  # the LGPL amends the GPL

_QT = """\
Netwright uses Qt {version} and Qt for Python (PySide6, Shiboken), copyright The Qt Company Ltd. and other
contributors, under the GNU Lesser General Public License, version 3, whose text is below. They are unmodified shared
libraries, in the bundle's folders PySide6 and shiboken6, and you may replace them with your own builds.

Their source: https://download.qt.io/official_releases/qt/ and https://download.qt.io/official_releases/QtForPython/

Qt holds code of others. The sections headed "Within Qt" have its notices as Debian or Ubuntu publish them, which may be
for other versions. Qt's own list is at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(files: Iterable[Path], standard_texts: Path) -> str:
    """For a bundle made of `files`. Stops the build if the licence of a distribution is nowhere to be found."""
    bundled = {path.resolve() for path in files}
    sections = {f"Python {platform.python_version()}": _python_licence()}
    for distribution in sorted(distributions(), key=lambda each: each.name.lower()):
        if distribution.name != "netwright" and _contributes(distribution, bundled):
            if distribution.name.lower().startswith("pyside6"):
                sections["Qt"] = _QT.format(version=distribution.version)
                within = sorted((standard_texts / "within-qt").iterdir())
                sections.update((f"Within Qt: {path.name}", _read(path)) for path in within)
            sections[f"{distribution.name} {distribution.version}"] = _licence(distribution, standard_texts)
    sections.update(_system_libraries(bundled))
    rule = "=" * 80
    parts = [f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections.items()]
    return "\n".join(
        ["Netwright comes with this software of others.\n", *(f"  {title}" for title in sections), "", *parts]
    )


def _contributes(distribution: Distribution, bundled: set[Path]) -> bool:
    home = Path(distribution.locate_file("")).resolve()
    held = {path.relative_to(home).as_posix() for path in bundled if path.is_relative_to(home)}
    return any(row[0] in held for row in csv.reader((distribution.read_text("RECORD") or "").splitlines()))


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _python_licence() -> str:
    return _read(Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"), "LICENSE.txt"))


def _licence(distribution: Distribution, standard_texts: Path) -> str:
    stated = distribution.metadata.get("License-Expression") or distribution.metadata.get("License") or ""
    texts = [
        f"--- {file}\n\n{_read(Path(file.locate()))}"
        for file in distribution.files or ()
        if _LICENCE_FILE.match(file.name) or file.parts[1:2] == ("licenses",)
    ]
    for mark, names in _STANDARD_TEXTS.items():
        if not texts and mark in stated:
            texts = [_read(standard_texts / name) for name in names]
    if not texts:
        sys.exit(f"{distribution.name} comes without the text of its licence ({stated or 'none stated'}).")
    return "\n\n".join([stated.partition("\n")[0], *texts])


def _system_libraries(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    if sys.platform != "linux":
        return
    libraries = [path for path in bundled if path.is_relative_to("/usr") and re.match(r"lib.*\.so", path.name)]
    for library in sorted(path for path in libraries if not path.name.startswith("libpython")):
        if library.is_relative_to(sys.prefix):
            continue
        if not shutil.which("dpkg-query"):
            sys.exit(f"The licence of {library} cannot be looked up: build the bundle on Debian or Ubuntu.")
        owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.name}"], text=True).partition(":")[0]
        yield owner, _read(Path("/usr/share/doc", owner, "copyright"))
