# PyInstaller's recipe for the bundle, on Linux, macOS and Windows. build_bundle.py runs it.

import re
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import netwright
from netwright.paths import RESOURCES

sys.path.insert(0, SPECPATH)
from document_types import APPLICATION_ID, info_plist, registration_script
from notices import notices

HERE, WORK, PACKAGE = Path(SPECPATH), Path(workpath), Path(netwright.__file__).parent
LICENCES = Path(sys.argv[1])
ICON = RESOURCES / "icons" / "netwright.svg"

# Reached by imports that never run here.
UNUSED_MODULES = ["PySide6.QtNetwork", "pip", "readline", "setuptools", "tkinter"]
UNUSED_FILES = re.compile(
    r"""
    /translations/ | opengl32sw
    | /plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics-integration-client)/
    | /plugins/platforms/libq(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | /plugins/imageformats/(?!(lib)?qsvg) | libqgtk3 | virtualkeyboard | Qt6?(EglF[Ss]|Network|OpenGL)
    | libonnxruntime\.(so\.)?\d | onnxruntime\.dll  # the C library; the Python module holds its own copy
    """,
    re.VERBOSE,
)
# Linux's drivers, fonts and C++ library are the desktop's own. These are the libraries that a desktop may lack.
CARRIED_LIBRARIES = [
    f"lib{name}*" for name in ("xcb-", "bz2", "crypto", "expat", "ffi", "lzma", "mpdec", "sqlite3", "ssl", "uuid")
]


def own_modules():
    """All of them, since formats, commands, panels and the child's jobs are imported by name."""
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in PACKAGE.rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def icon_as(suffix, size):
    reader, path = QImageReader(str(ICON)), WORK / f"netwright.{suffix}"
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(str(path)):
        sys.exit(f"Cannot make {path}.")
    return str(path)


def written(name, text):
    (WORK / name).write_text(text, "utf-8")
    return WORK / name


analysis = Analysis(
    [str(HERE / "start.py")],
    hiddenimports=own_modules(),
    datas=[(str(RESOURCES), "netwright/resources"), *copy_metadata("onnx")],  # onnx reads its version there
    excludes=UNUSED_MODULES,
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(CARRIED_LIBRARIES)
    # This hook loads Qt at every start, also where a command needs none and the system's libraries are missing.
    analysis.scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_pyside6"]
files = [entry for entry in analysis.binaries + analysis.datas if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
sources = [Path(source) for _, source, kind in files + analysis.pure + analysis.scripts if kind != "SYMLINK"]
papers = [HERE.parent / "LICENSE", written("THIRD-PARTY-NOTICES.txt", notices(sources, LICENCES))]
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


def collect(*programs, beside):
    folder = Path(COLLECT(*programs, files, name="netwright", upx=False).name)
    for path in beside:
        shutil.copy(path, folder)
    return folder


if sys.platform == "darwin":
    BUNDLE(
        program("netwright", console=False),
        files,
        [(path.name, str(path), "DATA") for path in papers],
        name="Netwright.app",
        icon=icon_as("icns", 512),
        bundle_identifier=APPLICATION_ID,
        version=netwright.__version__,
        info_plist=info_plist(),
    )
elif sys.platform == "win32":  # a program there has a console always or never, so there is one of each
    icon = icon_as("ico", 256)
    registration = written("register-file-types.cmd", registration_script("netwright-window.exe"))
    programs = program("netwright", icon=icon), program("netwright-window", icon=icon, console=False)
    collect(*programs, beside=[*papers, registration])
else:
    folder = collect(program("netwright"), beside=papers)
    shutil.copy(ICON, shutil.copytree(HERE / "linux", folder / "desktop"))
