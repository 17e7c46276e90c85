"""New weights wait in temporary files, so that memory does not grow with them."""

from pathlib import Path

from netwright.codecs.atomic import reporting_failure
from netwright.codecs.storage import Span, set_aside
from netwright.codecs.stored import StoredTensor
from netwright.graph import Tensor

_HELD = 16 << 20  # bytes


class Spool:
    def __init__(self) -> None:
        self._spans: list[Span] = []
        self._size = 0

    def tensor(self, dtype: str, shape: tuple[int, ...], packed: bytes) -> Tensor:
        span = Span.of(packed)
        self._spans.append(span)
        self._size += len(span)
        if self._size > _HELD:
            with reporting_failure(Path("a temporary file")):
                set_aside(self._spans)
            self._spans, self._size = [], 0
        return StoredTensor(dtype, shape, span)
