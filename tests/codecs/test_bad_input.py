import pickle

import pytest

import netwright
from tests.models import weighty


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html></html>", "web page"),
        (pickle.dumps({"weights": [1]}, protocol=2), "PyTorch checkpoint"),
        (b'\x0a\0\0\0\0\0\0\0{"w":{}}  ', "safetensors"),
        (weighty().SerializeToString()[:9000], "cut short"),
        (b"\x08\x0a", "no graph"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_model_is_named(tmp_path, content, cause):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(netwright.OpenError, match=f"m.onnx.*{cause}"):
        netwright.open(tmp_path / "m.onnx")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(netwright.OpenError, match="No such file"):
        netwright.open(tmp_path / "absent.onnx")
    with pytest.raises(netwright.OpenError, match="folder"):
        netwright.open(tmp_path)
