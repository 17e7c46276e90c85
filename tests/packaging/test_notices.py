import runpy
from importlib.metadata import version
from pathlib import Path

import numpy
import onnxruntime
import PySide6

notices = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "notices.py"))["notices"]


def test_notices_are_of_what_is_bundled_and_supply_the_licence_that_qt_leaves_out(tmp_path):
    for name in "LGPL-3", "GPL-3":
        (tmp_path / name).write_text(f"The text of {name}.")
    (tmp_path / "within-qt").mkdir()
    (tmp_path / "within-qt" / "libicu").write_text("The notice of ICU.")
    text = notices([Path(module.__file__) for module in (numpy, onnxruntime, PySide6)], tmp_path)
    titles = [line.split()[0] for line in text.partition("=")[0].splitlines() if line.startswith("  ")]
    assert titles == ["Python", "numpy", "onnxruntime", "Qt", "Within", "PySide6_Essentials"]
    assert f"Qt {version('PySide6_Essentials')}" in text
    assert "The text of LGPL-3.\n\nThe text of GPL-3." in text
    assert "The notice of ICU." in text
    assert "NumPy Developers" in text
    assert "onnxruntime/ThirdPartyNotices.txt" in text
