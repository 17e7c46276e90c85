"""onnxruntime with its telemetry off, which must be arranged before it loads. Import it from here, and only here."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

__all__ = ["onnxruntime"]
