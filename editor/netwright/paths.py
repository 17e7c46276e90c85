"""Where the bundled files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the folder inside the package; a checkout has it at the top.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1] / "resources"
SAMPLE_MODEL = RESOURCES / "sample.onnx"
