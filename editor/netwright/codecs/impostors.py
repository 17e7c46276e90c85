"""Naming the files that people mistake for models."""

import re

HEAD = 512

_KINDS = (
    (rb"\Z", "is empty"),
    (rb"version https://git-lfs", "is a Git LFS pointer, not the model itself; fetch it with “git lfs pull”"),
    (rb"(?:\.\./)*\.git/annex/|/annex/objects/", "is a git-annex pointer, not the model itself"),
    (rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|body|\?xml)", "is a web page, not a model; download it again"),
    (
        rb"(?s)PK\x03\x04.*data\.pkl|\x80[\x02-\x05]",
        "is a PyTorch checkpoint or another pickle; export it to ONNX first",
    ),
    (rb"PK\x03\x04", "is a zip archive; unpack it first"),
    (rb"\x1f\x8b", "is compressed with gzip; unpack it first"),
    (rb'(?s).{4}\x00{4}\{\s*"', "is a safetensors file, which holds weights but no graph"),
    (rb"GGUF", "is a GGUF file, which holds weights but no graph"),
    (rb"\x89HDF", "is an HDF5 file; export the model to ONNX first"),
    (rb"\x93NUMPY", "is a NumPy array, not a model"),
    (rb"(?s).{4}ORTM", "is in onnxruntime's own format; open the ONNX model that it was made from"),
)


def identify(head: bytes) -> str | None:
    """What a file that starts with `head` is, as the rest of a sentence that begins with its name."""
    return next((what for pattern, what in _KINDS if re.match(pattern, head)), None)
