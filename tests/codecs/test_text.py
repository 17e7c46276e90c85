import tracemalloc

import numpy as np
import onnx
import pytest
from onnx import serialization

import netwright
from netwright.cli import main
from netwright.codecs.onnx import spelling, text
from tests.codecs.test_saving import EXPECTED, X, files
from tests.models import make_model, odd, run, save_external, weighty

pytestmark = pytest.mark.filterwarnings("ignore:The onnxtxt format is experimental")
each_form = pytest.mark.parametrize("form", ["json", "textproto", "onnxtxt"])

SOURCE = """# a comment
<ir_version: 9, opset_import: ["" : 18]>
g (float[2] x) => (float[2] y) { y = Relu(x) }
"""


@each_form
def test_a_model_goes_out_as_text_and_comes_back(tmp_path, form):
    document = netwright.load(weighty().SerializeToString())
    assert document.export(tmp_path / f"m.{form.upper()}") == []
    assert document.path is None
    assert np.array_equal(run(onnx.load(tmp_path / f"m.{form.upper()}", form), x=X)[0], EXPECTED)
    assert np.array_equal(run(netwright.open(tmp_path / f"m.{form.upper()}").dump(), x=X)[0], EXPECTED)


@each_form
@pytest.mark.parametrize("name", ["no suffix", "m.onnx"])
def test_a_text_file_stays_text_under_its_own_name(tmp_path, form, name):
    onnx.save(weighty(), tmp_path / name, form)
    document = netwright.open(tmp_path / name)
    document.rename("x", "renamed")
    document.save()
    assert np.array_equal(run(onnx.load(tmp_path / name, form), renamed=X)[0], EXPECTED)
    document.save(tmp_path / "binary.onnx")
    assert np.array_equal(run(tmp_path / "binary.onnx", renamed=X)[0], EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_windows_writes_it(tmp_path, encoding):
    (tmp_path / "m.txt").write_text(SOURCE, encoding, newline="\r\n")
    assert [node.op_type for node in netwright.open(tmp_path / "m.txt").graph.nodes] == ["Relu"]


@pytest.mark.parametrize(
    ("name", "form", "lost"),
    [
        ("unknown_fields", "json", "fields that this version of ONNX does not know"),
        ("nan_payload", "textproto", "exact values"),
        ("inner_meta", "onnxtxt", "metadata of nodes"),
        ("denotation", "onnxtxt", "denotations"),
        ("training_info", "onnxtxt", "training_info"),
    ],
)
def test_a_loss_is_named_by_export_and_refused_by_save(tmp_path, name, form, lost):
    document = netwright.open(odd(name))
    with pytest.raises(netwright.LossError, match=lost):
        document.save(tmp_path / f"m.{form}")
    assert not files(tmp_path)
    [remark] = document.export(tmp_path / f"m.{form}")
    assert lost in remark


def test_a_large_tensor_in_textproto_takes_memory_in_proportion():
    model = make_model([], [], [], {"w": np.random.default_rng(0).integers(0, 256, 100_000, np.uint8)})
    model.doc_string = 'it\'s # not "a" comment\\'
    written = serialization.registry.get("textproto").serialize_proto(model)
    tracemalloc.start()
    try:
        assert spelling.parse(written, "textproto", None) == model.SerializeToString()
        assert tracemalloc.get_traced_memory()[1] < 20 * len(written)
    finally:
        tracemalloc.stop()


def test_comments_are_not_saved_away(tmp_path):
    (tmp_path / "m.onnxtxt").write_text(SOURCE)
    with pytest.raises(netwright.LossError, match="comments"):
        netwright.open(tmp_path / "m.onnxtxt").save()
    assert (tmp_path / "m.onnxtxt").read_text() == SOURCE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"architectures": []}', "architectures"),
        ('{"graph": {"no', "JSON"),
        ("```json\n{}\n```", "is text that starts with “```json”"),
        ("graph { nod: 1 }", "nod"),
        (SOURCE[:-4], "onnxtxt"),
    ],
)
def test_other_text_is_refused_in_one_line(tmp_path, content, cause):
    (tmp_path / "m.onnx").write_text(content)
    with pytest.raises(netwright.OpenError, match=rf"\A“m.onnx” .*{cause}.*\.\Z"):
        netwright.open(tmp_path / "m.onnx")


def test_external_data_stays_beside_the_text_and_a_large_model_gets_some(tmp_path, monkeypatch):
    path = save_external(weighty(), tmp_path / "from" / "m.onnx")
    netwright.open(path).export(tmp_path / "m.json")
    monkeypatch.setattr(text, "MAX_INLINE", 5000)
    [remark] = netwright.load(weighty().SerializeToString()).export(tmp_path / "large.json")
    assert "large.json.data" in remark
    for name in "m.json", "large.json":
        assert (tmp_path / name).stat().st_size < 5000
        assert np.array_equal(run(netwright.open(tmp_path / name).dump(), x=X)[0], EXPECTED)


@pytest.mark.parametrize("name", ["with spaces.onnx", "模型 é.ONNX", "no suffix", "-dash"])
def test_convert_out_in_place_and_in_again(tmp_path, name):
    source, target = tmp_path / "m.onnx", tmp_path / "папка" / name
    onnx.save(weighty(), source)
    target.parent.mkdir()
    for _ in range(2):
        assert main(["convert", str(source), "-o", str(target), "--external-data"]) == 0
        assert sorted(files(target.parent)) == [name, f"{name}.data"]
    assert np.array_equal(run(target, x=X)[0], EXPECTED)
    assert main(["convert", str(target), "-o", str(target), "--single-file"]) == 0
    assert target.read_bytes() == source.read_bytes()
