"""The commands for quantization and signatures."""

from __future__ import annotations

from typing import Any

from netwright import edits
from netwright.api.base import Editor
from netwright.graph import Value


class QuantizationCommands(Editor):
    def set_quantization(
        self, value: Value | str, scales: Any, zero_points: Any = None, axis: int | None = None
    ) -> None:
        """One scale, or one for each channel along `axis`, or for each block; None removes the quantization.

        The stored integers stay as they are, and so do the zero points and the axis unless they are given.
        """
        self._run(edits.quantization.set_quantization, self.value(value), scales, zero_points, axis)

    def strip_boundary_quantization(self) -> None:
        """Remove the conversions from float inputs and to float outputs, which become integer and keep their names."""
        self._run(edits.quantization.strip_boundary_quantization)

    def rename_signature(self, key: str, name: str) -> None:
        self._run(edits.signatures.rename_signature, key, name)

    def rename_signature_entry(
        self, key: str, entry: str, name: str, side: edits.signatures.Side | None = None
    ) -> None:
        """`side` is "inputs" or "outputs", and is needed only where both have the entry."""
        self._run(edits.signatures.rename_signature_entry, key, entry, name, side)
