import os
import plistlib
import runpy
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
LINUX = PACKAGING / "linux"
declared = runpy.run_path(str(PACKAGING / "document_types.py"))
METAINFO = LINUX / f"{declared['APPLICATION_ID']}.metainfo.xml"


def needs(*tools):
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {', '.join(tools)}")


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    return done.returncode, done.stdout + done.stderr


def test_every_system_is_told_of_the_same_types():
    wanted = {kind.extension: kind.mime_type for kind in declared["DOCUMENT_TYPES"]}
    types = ElementTree.parse(LINUX / "netwright.xml").getroot()
    assert {each.find("{*}glob").get("pattern").removeprefix("*."): each.get("type") for each in types} == wanted
    assert f"MimeType={';'.join(wanted.values())};\n" in (LINUX / "netwright.desktop").read_text()
    assert [each.text for each in ElementTree.parse(METAINFO).iter("mediatype")] == list(wanted.values())
    info = plistlib.loads(plistlib.dumps(declared["info_plist"]()))
    assert [each["CFBundleTypeExtensions"] for each in info["CFBundleDocumentTypes"]] == [["onnx"], ["tflite"]]
    script = declared["registration_script"]("window.exe")
    assert all(rf"\.{extension}\OpenWithProgids" in script for extension in wanted)


@needs("appstreamcli")
def test_the_appstream_data_has_no_fault_but_the_want_of_a_homepage():
    _, report = run("appstreamcli", "validate", "--no-net", "--no-color", METAINFO, LC_ALL="C.UTF-8")
    assert "Validation" in report
    faults = [line for line in report.splitlines() if line.startswith(("E:", "W:"))]
    assert all("url-homepage-missing" in line for line in faults), report  # which newer validators insist on


@needs("desktop-file-validate", "update-desktop-database", "update-mime-database")
def test_integration_installs_valid_files_and_takes_them_away(tmp_path):
    program = tmp_path / "my apps" / "netwright"
    program.parent.mkdir()
    program.touch(0o755)
    data = tmp_path / "data"
    entry = data / "applications" / "netwright.desktop"

    def integrate(argument):
        return run(LINUX / "integrate.sh", argument, XDG_DATA_HOME=str(data))

    assert integrate(tmp_path / "absent")[0] == 2
    assert integrate(shutil.copy(program, tmp_path / "100%"))[0] == 2
    assert not data.exists()

    assert integrate(program) == (0, f"Netwright is in the application menu, as {program}.\n")
    assert f'Exec="{program}" %F' in entry.read_text().splitlines()
    assert run("desktop-file-validate", entry, LINUX / "netwright.desktop") == (0, "")
    assert "application/x-onnx:*.onnx" in (data / "mime" / "globs").read_text()
    assert "application/x-tflite=netwright.desktop" in (data / "applications" / "mimeinfo.cache").read_text()

    assert integrate("--remove")[0] == 0
    assert not [path for path in data.rglob("*") if path.is_file() and b"etwright" in path.read_bytes()]
