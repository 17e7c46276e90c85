"""What follows the model in its file. Usually it is a zip of labels, whose offsets may count from the file's start."""

import io
import os
import struct
import zipfile
import zlib
from typing import NamedTuple

from netwright.codecs.storage import Chunk
from netwright.codecs.tflite.flatbuffer import content
from netwright.codecs.tflite.packing import ALIGNMENT
from netwright.errors import DataError
from netwright.text import quoted

_END = b"PK\x05\x06"
_END_SIZE = 22
_LONGEST_END = _END_SIZE + 0xFFFF
_FAULTS = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError, OverflowError, struct.error)


class _FileEnd(io.BytesIO):
    """The end of a file, at the positions that it has in the whole."""

    def __init__(self, data: bytes, start: int) -> None:
        super().__init__(data)
        self._start = start

    def tell(self) -> int:
        return super().tell() + self._start

    def seek(self, position: int, whence: int = os.SEEK_SET, /) -> int:
        return super().seek(position - self._start * (whence == os.SEEK_SET), whence) + self._start


class Appendix(NamedTuple):
    data: Chunk
    offset: int

    def archive(self) -> zipfile.ZipFile | None:
        if _END not in content(self.data, max(0, len(self.data) - _LONGEST_END)):
            return None
        try:
            return zipfile.ZipFile(_FileEnd(content(self.data), self.offset))
        except _FAULTS:
            return None

    def member(self, name: str, limit: int = -1) -> bytes:
        try:
            with self.archive() or zipfile.ZipFile(io.BytesIO()) as archive, archive.open(name) as file:
                return file.read(limit)
        except _FAULTS as error:
            raise DataError(f"The attached file {quoted(name)} is damaged.") from error

    def after(self, size: int) -> list[Chunk]:
        """What to write after a model of `size` bytes. It keeps its alignment."""
        if not len(self.data):
            return []
        padding = bytes((self.offset - size) % ALIGNMENT)
        shift = size + len(padding) - self.offset
        archive = self.archive()
        if archive is None or not shift or not self._is_absolute():
            return [padding, self.data]
        directory = _FileEnd(b"", archive.start_dir + shift)
        with zipfile.ZipFile(directory, "w") as moved:
            moved.filelist, moved.comment = archive.filelist, archive.comment
            for member in moved.filelist:
                member.header_offset += shift
        return [padding, content(self.data, 0, archive.start_dir - self.offset), directory.getvalue()]

    def _is_absolute(self) -> bool:
        """A zip that was made on its own and then appended counts from its own start, and can move as it is."""
        data = content(self.data)
        end = data.rindex(_END)
        size, start = struct.unpack_from("<II", data, end + 12)
        return bool(start >= self.offset or start + size > end)
