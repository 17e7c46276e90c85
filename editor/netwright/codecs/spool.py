"""New and copied weights wait in temporary files, so that memory does not grow with them."""

from collections.abc import Iterable
from pathlib import Path

from netwright.codecs.atomic import reporting_failure
from netwright.codecs.storage import MemoryStore, Span, counter, set_aside
from netwright.codecs.stored import StoredTensor
from netwright.graph import Tensor
from netwright.progress import Progress, ignore_progress

_HELD = 16 << 20  # bytes
TEMPORARY = Path("a temporary file")
"""How one is named in an error."""


def detach(spans: Iterable[Span], progress: Progress = ignore_progress) -> None:
    """Copy those that lie in files, so that they outlast them."""
    on_disk = [span for span in spans if not isinstance(span.store, MemoryStore)]
    with reporting_failure(TEMPORARY):
        set_aside(on_disk, counter(on_disk, progress))


class Spool:
    def __init__(self) -> None:
        self._spans: list[Span] = []
        self._size = 0

    def tensor(self, dtype: str, shape: tuple[int, ...], packed: bytes) -> Tensor:
        span = Span.of(packed)
        self._spans.append(span)
        self._size += len(span)
        if self._size > _HELD:
            with reporting_failure(TEMPORARY):
                set_aside(self._spans)
            self._spans, self._size = [], 0
        return StoredTensor(dtype, shape, span)
