import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from PySide6.QtGui import QImage

import netwright
from netwright.cli import main
from netwright.paths import SAMPLE_MODEL
from netwright.progress import ignore_progress
from netwright.ui import system
from netwright.ui.diagram.faces import NodeFaces
from netwright.ui.diagram.view import View, draw
from netwright.ui.png_encoding import encode_png
from tests.benchmarks.make_llm import Decoder
from tests.benchmarks.score_layout import score
from tests.models import corpus, odd, operator_cases
from tests.ui.user import CTRL


def svg_texts(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def netwright_process(*arguments, **environment):
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    command = [sys.executable, "-m", "netwright", *arguments]
    return subprocess.run(command, env=bare | environment, capture_output=True, text=True, check=False)


def assert_all_drawn(model):
    faces = NodeFaces(model)
    for graph in model.graphs():
        _, diagram = draw(model, View(graph, flat=True), faces, None, ignore_progress)
        for node in graph.nodes:
            assert node in diagram.contents.box_of or faces.constant(node.outputs[0])
        assert len(diagram.geometry.wire_end) == len(diagram.contents.edges)


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_every_graph_of_every_model_lays_out(path):
    assert_all_drawn(netwright.open(path).model)


def test_every_operator_case_lays_out():
    for case in operator_cases():
        assert_all_drawn(netwright.load(case.model.SerializeToString()).model)


def test_render_needs_no_display_and_keeps_text_and_shapes(tmp_path):
    result = netwright_process("render", SAMPLE_MODEL, "-o", tmp_path / "m.svg")
    assert (result.returncode, result.stderr) == (0, "")
    assert {"Softmax", "= [0, -1]", "batch×16×16×16"} <= set(svg_texts(tmp_path / "m.svg"))


def test_markup_in_names_stays_text_in_svg(tmp_path):
    document = netwright.open(odd("markup_in_names"))
    document.rename("x", "</text><script>\x01")
    document.save(tmp_path / "m.onnx")
    assert main(["render", str(tmp_path / "m.onnx"), "-o", str(tmp_path / "m.svg")]) == 0
    assert "</text><script>\\x01" in svg_texts(tmp_path / "m.svg")


def test_png_and_pdf(tmp_path):
    for name in "m.PNG", "m.pdf":
        assert main(["render", str(SAMPLE_MODEL), "-o", str(tmp_path / name)]) == 0
    assert QImage(str(tmp_path / "m.PNG")).height() > 1000
    assert (tmp_path / "m.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("size", [(1, 1), (5, 64), (67, 131)])
def test_a_png_reads_back_with_every_pixel(size):
    pixels = np.random.default_rng(0).integers(0xFF000000, 1 << 32, size[::-1], np.uint32)
    image = QImage(pixels.data, *size, QImage.Format.Format_RGB32)
    assert QImage.fromData(encode_png(image)) == image


def test_a_large_graph_has_sound_geometry_and_is_too_large_for_a_png(tmp_path, capsys):
    onnx.save(Decoder(16, None).build(24), model := tmp_path / "m.onnx")
    assert main(["render", str(model), "--flat", "-o", str(tmp_path / "m.json")]) == 0
    scores = score(tmp_path / "m.json")
    assert (scores["overlaps"], scores["through"], scores["merged"]) == (0, 0, 0)
    assert scores["edges"] == len(json.loads((tmp_path / "m.json").read_text())["edges"]) > 1000
    assert main(["render", str(model), "--flat", "-o", str(tmp_path / "m.png")]) == 2
    assert "too large for a PNG" in capsys.readouterr().err
    assert not (tmp_path / "m.png").exists()


def test_exporting_the_selection_from_the_window(user, sample, tmp_path):
    user.click(user.node("Gemm"))
    user.click(user.node("Softmax"), CTRL)
    user.will(tmp_path / "part")
    user.command("picture of selection")
    texts = svg_texts(tmp_path / "part.svg")
    assert "Gemm" in texts
    assert "Conv" not in texts


def test_screenshot(tmp_path):
    result = netwright_process(SAMPLE_MODEL, "--screenshot", tmp_path / "w.png", QT_QPA_PLATFORM="offscreen")
    assert result.returncode == 0
    image = QImage(str(tmp_path / "w.png"))
    assert "#2f62b8" in {image.pixelColor(x, y).name() for x in range(0, image.width(), 5) for y in range(0, 400, 5)}


def test_screenshot_of_what_is_no_model_is_one_line_and_exit_2(tmp_path):
    result = netwright_process(
        tmp_path / "absent.onnx", "--screenshot", tmp_path / "w.png", QT_QPA_PLATFORM="offscreen"
    )
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("netwright: Cannot open “absent.onnx”")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_or_a_library_the_user_is_told_what_to_do(monkeypatch):
    result = netwright_process(SAMPLE_MODEL)
    assert result.returncode == 2
    assert "no display" in result.stderr
    monkeypatch.setitem(system._TO_DRAW, "libabsent.so.1", "libabsent1")
    assert "apt-get install libabsent1" in system.obstacle(window=False)


def test_networkx_is_whole_on_demand_after_a_slim_import():
    script = """
import sys
from netwright.ui.slim_networkx import import_slim_networkx
{}
import netwright.layout, networkx as nx
print("networkx.algorithms.flow" in sys.modules, nx.shortest_path(nx.path_graph(3), 0, 2))
print(sorted(name for name in vars(nx) if not name.startswith("_")))
"""
    slim, whole = (
        subprocess.check_output([sys.executable, "-c", script.format(line)], text=True).splitlines()
        for line in ("import_slim_networkx()", "")
    )
    assert (slim[0], whole[0]) == ("False [0, 1, 2]", "True [0, 1, 2]")
    assert slim[1] == whole[1]
