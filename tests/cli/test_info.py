import json

import pytest

from netwright.cli import main
from netwright.cli.commands import info
from netwright.errors import Error
from tests.analysis.scoped_models import decoder_parts, document_of
from tests.models import odd, save_external, weighty


def saved(tmp_path, shape=("batch", 8)):
    document_of(*decoder_parts(3), shape).save(tmp_path / "m.onnx")
    return str(tmp_path / "m.onnx")


@pytest.mark.parametrize(("dim", "name"), [("batch", "batch"), (None, "x[0]")])
def test_json_has_exact_figures_at_the_sizes_given(tmp_path, capsys, dim, name):
    assert main(["info", saved(tmp_path, (dim, 8)), "--json", "--dim", f"{name}=5"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["inputs"][0] == {"name": "x", "dtype": "float32", "shape": [dim, 8]}
    assert (facts["nodes"], facts["parameters"], facts["macs"], facts["uncounted"]) == (31, 448, 8 * 5 * 64, 0)
    assert facts["groups"][0]["groups"][1]["repeat"] == 3


def test_the_rest_is_printed_when_inference_fails(tmp_path, capsys, monkeypatch):
    def fail(model, dims, progress):
        raise Error("The child died.")

    monkeypatch.setattr(info, "types_at", fail)
    assert main(["info", saved(tmp_path)]) == 0
    printed = capsys.readouterr().out
    for expected in "The child died.", "unknown", "float32[batch, 8]", "layers ×3", "Softmax":
        assert expected in printed


def test_data_files_are_listed(tmp_path, capsys):
    main(["info", str(save_external(weighty(), tmp_path / "m.onnx"))])
    assert "weights.bin" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["nonutf8_name", "odd_names", "odd_dims", "map_seq", "cycle", "future_dtype"])
def test_odd_models_print_as_plain_text(name, capsys):
    assert main(["info", str(odd(name))]) == 0
    assert capsys.readouterr().out.replace("\n", "").isprintable()


@pytest.mark.parametrize("setting", ["batch", "batch=-1", "length=3"])
def test_a_bad_size_is_refused(tmp_path, capsys, setting):
    assert main(["info", saved(tmp_path), "--dim", setting]) == 2
    assert capsys.readouterr().err.count("\n") == 1
