import json

import numpy as np
import onnx
import pytest
from onnx import helper

from netwright.cli import main
from tests.layered import WIDTH, layered, renumbered
from tests.models import floats, make_model, odd, run


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changed = layered()
    changed.graph.node[4].attribute[0].f = 0.75
    onnx.save(layered(), "a.onnx")
    onnx.save(renumbered(changed), "b.onnx")


def test_run_saves_what_the_runtime_gives(capsys):
    x = np.ones((2, WIDTH), np.float32)
    np.save("x.npy", x)
    assert main(["run", "a.onnx", "--input", "x=x.npy", "--value", "m0", "--profile", "-o", "out.npz"]) == 0
    with np.load("out.npz") as saved:
        assert saved.files == ["y", "m0"]
        np.testing.assert_allclose(saved["y"], run(layered(), x=x)[0], atol=1e-5)
    printed = capsys.readouterr().out
    assert "output y: float32[2, 72]" in printed
    assert "MatMul matmul3" in printed


def test_sequences_and_maps_are_saved_without_pickling():
    assert main(["run", str(odd("map_seq")), "-o", "out.npz"]) == 0
    with np.load("out.npz", allow_pickle=False) as saved:
        assert all(saved[name].size for name in saved.files)
        assert saved.files


def test_a_nan_is_a_finding(capsys):
    nodes = [helper.make_node("Sub", ["x", "x"], ["z"]), helper.make_node("Log", ["z"], ["y"], "log")]
    onnx.save(make_model(nodes, [floats("x", ["n"])], [floats("y", None)]), "n.onnx")
    assert main(["run", "n.onnx", "--dim", "n=3"]) == 1
    assert "comes from Log log" in capsys.readouterr().out


@pytest.mark.parametrize(
    "words",
    [
        "run a.onnx --dim batch=x",
        "run a.onnx --input x",
        "run a.onnx --input x=absent.npy",
        "run a.onnx --input x=a.onnx",
        "run a.onnx --seed -1",
        "diff a.onnx absent.onnx",
        "diff a.onnx b.onnx --dim batch=2",
    ],
)
def test_a_refusal_is_one_line(words, capsys):
    assert main(words.split()) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_diff_prints_text_and_json(capsys):
    assert main(["diff", "a.onnx", "a.onnx", "--run"]) == 0
    assert capsys.readouterr().out == "No differences.\n\noutput y: identical\nThe output is identical.\n"
    assert main(["diff", "a.onnx", "b.onnx", "--json", "--run", "--dim", "batch=2"]) == 1
    found = json.loads(capsys.readouterr().out)
    (change,) = found["changes"]
    assert (change["subject"], change["old"], change["detail"]) == ("attribute", "leaky1", "alpha: 0.25 → 0.75")
    assert found["run"]["parting"]["node"] == change["new"]
    assert found["run"]["outputs"][0]["max_absolute_error"] > 0.01
