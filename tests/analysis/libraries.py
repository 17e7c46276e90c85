"""A real custom-operator library, and a model that needs it."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

from tests.models import floats, make_model


def build_library(folder, factor):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs a C compiler on Linux")
    path, source = folder / "scale.so", Path(__file__).with_name("scale.c")
    # Like most libraries written in C++, it cannot be unloaded.
    subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-z,nodelete", f"-DFACTOR={factor}", "-o", path, source], check=True)
    return path


def scaling():
    nodes = [
        helper.make_node("Neg", ["x"], ["n"], "neg"),
        helper.make_node("Scale", ["n"], ["s"], "scale", domain="test"),
        helper.make_node("Add", ["s", "w"], ["y"], "add"),
    ]
    model = make_model(nodes, [floats("x", [2])], [floats("y", [2])], {"w": np.float32([1, 1])})
    model.opset_import.append(helper.make_opsetid("test", 1))
    return model
