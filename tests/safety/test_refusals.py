"""Saves that the system refuses, and files that are made to exhaust it."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import netwright
from netwright.codecs.onnx import reader, wire
from tests.codecs.encodings import varint
from tests.codecs.test_saving import EXPECTED, X, files
from tests.models import floats, make_model, run, weighty
from tests.safety import victims
from tests.safety.processes import Victim, needs_linux
from tests.safety.test_kills import fresh, weights

pytestmark = needs_linux


def assert_document_survived(victim, elsewhere):
    assert victim.hear() == "saved elsewhere"
    assert (weights(elsewhere / "edited.onnx")[0] == 7).all()
    assert np.array_equal(run(elsewhere / "undone.onnx", x=X)[0], EXPECTED)


@pytest.mark.parametrize("room", [0, 100, 9000, 30_000])
@pytest.mark.parametrize(("external", "convert"), [(False, None), (True, None), (False, True), (True, False)])
def test_running_out_of_room_changes_nothing(tmp_path, external, convert, room):
    path = fresh(tmp_path / "model", external)
    before = files(path.parent)
    with Victim(victims.save_with_little_room, path, convert, room, tmp_path) as victim:
        assert victim.hear() == f"SaveError: Cannot write {netwright.text.quoted(str(path))}: File too large."
        assert_document_survived(victim, tmp_path)
    assert files(path.parent) == before


@pytest.mark.parametrize(("external", "convert"), [(False, None), (True, None), (False, True), (True, False)])
def test_a_disk_that_is_really_full_changes_nothing(tmp_path, external, convert):
    apart = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*apart, "true"]).returncode:
        pytest.skip("this system gives a process no mounts of its own")
    (disk := tmp_path / "disk").mkdir()
    command = [sys.executable, "-m", "tests.safety.full_disk", disk, tmp_path, *map(json.dumps, (external, convert))]
    refusals = json.loads(subprocess.run([*apart, *command], stdout=subprocess.PIPE, check=True).stdout)
    assert len(refusals) >= 8  # the pages of the new weight
    assert all(each.endswith("No space left on device.") for each in refusals)


@pytest.fixture
def public():
    """A folder that a process which is no longer root can reach."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o777)
    yield folder
    (folder / "model").chmod(0o777)
    shutil.rmtree(folder)


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("denied", ["file", "folder", "folder, while saving"])
def test_denied_permission_changes_nothing(public, external, denied):
    path = fresh(public / "model", external)
    for each in (path.parent, *path.parent.iterdir()) if os.getuid() == 0 else ():
        os.chown(each, victims.NOBODY, victims.NOBODY)
    before, late = files(path.parent), "while" in denied
    if not late:
        (path if denied == "file" else path.parent).chmod(0o555)
    with Victim(victims.save_without_permission, path, public, late and path.parent) as victim:
        assert victim.hear() is not late
        assert victim.hear().endswith("The file is read-only." if denied == "file" else "Permission denied.")
        assert_document_survived(victim, public)
    assert {name: data for name, data in files(path.parent).items() if not late or name[0] != "."} == before


def field(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def nested(depth):
    graph = b""
    for _ in range(depth):
        graph = field(1, field(5, field(6, graph) + b"\xa0\x01\x05"))
    return field(7, graph)


def declaring(tensor):
    model = make_model([], [], [])
    (model.graph.initializer if isinstance(tensor, TensorProto) else model.graph.sparse_initializer).append(tensor)
    return model.SerializeToString()


ONE = helper.make_tensor("w", TensorProto.INT64, [1], [0])
EXTREMES = {
    "nodes": (lambda: field(7, field(1, b"") * (reader.MAX_NODES + 1)), "more than 1,000,000 nodes"),
    "parts": (lambda: b"\x08\x01" * 10 * wire.MAX_FIELDS, "more than 3,000,000 parts"),
    "subgraphs": (lambda: nested(reader.MAX_NESTING + 1), "OpenError"),
    "subgraphs without end": (lambda: nested(5000), "nested too deeply"),
    "groups without end": (lambda: b"\x0b" * 100_000, "OpenError"),
    "many groups": (lambda: b"\x7b\x7c" * 200_000 + weighty().SerializeToString(), "done"),
    "a length beyond the file": (lambda: b"\x3a" + varint(1 << 62), "cut short"),
    "a tensor without its data": (lambda: declaring(TensorProto(data_type=1, dims=[1 << 40])), "DataError"),
    "a sparse tensor": (lambda: declaring(helper.make_sparse_tensor(ONE, ONE, [1 << 40])), "DataError"),
    "JSON without end": (lambda: b'{"graph":' * 100_000, "OpenError"),
    "textproto without end": (lambda: b"graph {" + b"node { attribute { g {" * 100_000, "OpenError"),
    "onnxtxt without end": (lambda: b"<ir_version: 9> g (" + b"seq(" * 1_000_000, "OpenError"),
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extremes_end_cleanly_under_caps_on_memory_and_time(tmp_path, name):
    content, outcome = EXTREMES[name]
    (tmp_path / "m.onnx").write_bytes(content())
    with Victim(victims.open_under_caps, tmp_path / "m.onnx") as victim:
        assert outcome in victim.hear()


_AUDITED = """
import sys
events = set()
sys.addaudithook(lambda event, details: events.add(event))
from netwright.cli import main
main(["convert", sys.argv[1], "-o", sys.argv[1] + ".copy", "--external-data"])
main(["info", sys.argv[2]])
print(sorted(event for event in events if event.startswith(("socket.", "pickle."))))
"""


def test_opening_and_saving_neither_touch_the_network_nor_unpickle(tmp_path):
    (tmp_path / "m.pt").write_bytes(pickle.dumps(Path("weights")))
    command = [sys.executable, "-c", _AUDITED, fresh(tmp_path / "model", False), tmp_path / "m.pt"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.stdout, "pickle" in result.stderr) == ("[]\n", True)


def test_a_function_that_calls_itself_opens_and_is_reported(tmp_path, capsys):
    from netwright.cli import main

    call = helper.make_node("F", ["x"], ["y"], domain="local")
    model = make_model([call], [floats("x", [1])], [floats("y", [1])])
    model.opset_import.add(domain="local", version=1)
    model.functions.append(helper.make_function("local", "F", ["x"], ["y"], [call, call], model.opset_import))
    onnx.save(model, tmp_path / "m.onnx")
    assert main(["info", str(tmp_path / "m.onnx")]) == 0
    assert main(["check", str(tmp_path / "m.onnx")]) == 1
    assert "itself" in capsys.readouterr().out
