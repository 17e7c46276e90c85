"""The smoke test of a `netwright` command, installed or bundled: try_command.py COMMAND.

The Python that runs this needs Netwright too, to make the models and to judge the answers.
"""

import json
import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

import netwright
from netwright.cli import commands
from netwright.paths import SAMPLE_MODEL


class Command:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()

    def __call__(self, line: str, code: int = 0) -> str:
        settings = {"QT_QPA_PLATFORM": "offscreen"} | dict(os.environ)
        done = subprocess.run(
            [self._path, *line.split()], env=settings, capture_output=True, text=True, errors="replace", timeout=300
        )
        assert done.returncode == code, f"“{line}” exited with {done.returncode}:\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        print(f"ok  netwright {line}", flush=True)
        return done.stdout

    def problems(self, model: str, code: int = 0) -> list[str]:
        report = json.loads(self(f"check {model} --json", code))
        assert report["complete"]
        return [problem["message"] for problem in report["problems"]]


def try_help(command: Command) -> None:
    listed = command("--help")  # which imports every command
    assert all(f"\n  {module.name} " in listed for module in pkgutil.iter_modules(commands.__path__)), listed


def try_pictures(command: Command, model: str) -> None:
    command(f"{model} --screenshot window.png")
    assert Path("window.png").stat().st_size > 10_000  # a blank one is smaller
    for suffix, mark in ("svg", b"<svg"), ("png", b"PNG"), ("pdf", b"%PDF"):
        command(f"render {model} -o graph.{suffix}")
        assert mark in Path(f"graph.{suffix}").read_bytes()[:300]


def try_onnx(command: Command) -> None:
    shutil.copy(SAMPLE_MODEL, "sample.onnx")
    try_pictures(command, "sample.onnx")
    assert command.problems("sample.onnx") == []

    document = netwright.open("sample.onnx")
    document.rename("scores", "chances")
    document.convert_opset(19)
    document.simplify()
    document.save_recipe("edits.json")
    command("apply edits.json sample.onnx -o edited.onnx")
    assert Path("edited.onnx").read_bytes() == document.dump()

    image = np.random.default_rng(0).random((1, 3, 32, 32), np.float32)
    np.save("image.npy", image)
    command("run edited.onnx --input image=image.npy -o out.npz")
    with np.load("out.npz") as outputs:
        (expected,) = ReferenceEvaluator("sample.onnx").run(None, {"image": image})
        np.testing.assert_allclose(outputs["chances"], expected, atol=1e-5)

    document.convert_to_float16()  # like the two jobs above, it imports a library of its own
    document.save_recipe("half.json")
    command("apply half.json sample.onnx -o half.onnx")
    assert Path("half.onnx").read_bytes() == document.dump()

    # Only inference, which is the child process's work, can find this one.
    header = '<ir_version: 9, opset_import: ["": 18]>'
    onnx.save(
        onnx.parser.parse_model(f"{header} g (float[2] a, float[3] b) => (float[2] c) {{c = Add(a, b)}}"), "x.onnx"
    )
    assert command.problems("x.onnx", code=1)


def write_tflite_relu(path: Path) -> None:
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema

    relu = schema.BuiltinOperator.RELU
    graph = schema.SubGraphT(
        tensors=[schema.TensorT(name=name, shape=[3]) for name in "xy"],
        inputs=[0],
        outputs=[1],
        operators=[schema.OperatorT(inputs=[0], outputs=[1])],
    )
    codes = [schema.OperatorCodeT(builtinCode=relu, deprecatedBuiltinCode=relu)]
    builder = flatbuffers.Builder()
    model = schema.ModelT(version=3, operatorCodes=codes, subgraphs=[graph], buffers=[schema.BufferT()])
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())


def try_tflite(command: Command) -> None:
    write_tflite_relu(Path("relu.tflite"))
    command("relu.tflite --screenshot window.png")
    assert command.problems("relu.tflite") == []
    np.save("x.npy", np.array([-1, 0, 2], np.float32))
    command("run relu.tflite --input x=x.npy -o out.npz")
    with np.load("out.npz") as outputs:
        assert outputs["y"].tolist() == [0, 0, 2]


def main() -> None:
    command = Command(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        try_help(command)
        try_onnx(command)
        if find_spec("ai_edge_litert"):
            try_tflite(command)
        else:
            print("--  TFLite is not tried, since LiteRT is not installed")


if __name__ == "__main__":
    main()
