"""The TFLite codec. It needs nothing of LiteRT."""

from netwright.codecs.tflite.reader import read
from netwright.codecs.tflite.saving import as_opened, clone, dump, plan_save

TITLE = "TFLite"
SUFFIX = ".tflite"
HAS_EXTERNAL_DATA = False
TEXT_FORMS: dict[str, str] = {}

__all__ = ["HAS_EXTERNAL_DATA", "SUFFIX", "TEXT_FORMS", "TITLE", "as_opened", "clone", "dump", "plan_save", "read"]
