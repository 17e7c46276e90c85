"""Whose operators each domain holds."""

from netwright.graph import Opsets

STANDARD = frozenset({"", "ai.onnx.ml", "ai.onnx.preview", "ai.onnx.preview.training"})
RUNTIME = frozenset({"", "com.microsoft", "com.microsoft.nchwc", "com.ms.internal.nhwc"})
"""Where onnxruntime has operators of its own."""
KNOWN = STANDARD | RUNTIME


def canonical(domain: str) -> str:
    """The default domain has two spellings."""
    return "" if domain == "ai.onnx" else domain


def versions(opsets: Opsets) -> dict[str, int]:
    """By canonical domain. Of one that is imported twice, the later version counts."""
    return {canonical(domain): version for domain, version in sorted(opsets, key=lambda each: each[1])}
