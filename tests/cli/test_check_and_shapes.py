import json

from netwright import child
from netwright.cli import main
from tests.analysis.truth import parsed
from tests.models import odd


def test_shapes_as_json_and_as_text(tmp_path, capsys):
    path = tmp_path / "m.onnx"
    path.write_bytes(parsed("(float[2, batch, ?] x) => (y, z) { y = Neg(x) z = Plugin(x) }").SerializeToString())
    assert main(["shapes", str(path), "--json"]) == 0
    known = {"dtype": "float32", "shape": [2, "batch", None]}
    assert json.loads(capsys.readouterr().out) == {"x": known, "y": known, "z": {"dtype": None, "shape": None}}
    assert main(["shapes", str(path)]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["y: float32[2, batch, ?]", "z: ?"]


def test_names_that_are_not_utf8_are_printed_as_escapes(tmp_path, capsys):
    path = tmp_path / "m.onnx"
    path.write_bytes(parsed("(float[nQ] x) => (yQ) { yQ = Neg(x) }").SerializeToString().replace(b"Q", b"\xff"))
    assert main(["shapes", str(path)]) == 0
    assert "y\\xff: float32[n\\xff]" in capsys.readouterr().out


def test_check_exits_with_1_only_for_errors(capsys):
    assert main(["check", str(odd("plain"))]) == 0
    assert capsys.readouterr().out == "No problems\n"
    assert main(["check", str(odd("unsorted"))]) == 0
    assert capsys.readouterr().out.endswith("1 warning\n")
    assert main(["check", str(odd("dangling_input")), "--json"]) == 1
    (problem,) = json.loads(capsys.readouterr().out)["problems"]
    assert (problem["severity"], problem["node"], problem["value"]) == ("error", "a", "nope")


def test_a_check_that_cannot_finish_prints_what_it_found(tmp_path, monkeypatch, capsys):
    child.stop_children()
    monkeypatch.setattr("sys.executable", str(tmp_path / "gone"))
    assert main(["check", str(odd("cycle"))]) == 2
    out, err = capsys.readouterr()
    assert "form a cycle" in out
    assert "Cannot start the background process" in err
