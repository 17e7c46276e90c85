"""Tensors that came from outside the model and wait on disk for its next save."""

from netwright.codecs.storage import Span
from netwright.graph import PackedTensor


class StoredTensor(PackedTensor):
    def __init__(self, dtype: str, shape: tuple[int, ...], span: Span) -> None:
        super().__init__(dtype, shape)
        self.span = span

    @property
    def nbytes(self) -> int:
        return len(self.span)

    def read(self, offset: int, length: int) -> bytes:
        return self.span.read(offset, length)
