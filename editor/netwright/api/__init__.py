"""What `import netwright` offers. The window and the command line go through it too."""

from netwright.api.base import PathLike, collector_paused
from netwright.api.clips import Clip
from netwright.api.document import Document, load, new, open
from netwright.api.proving import diff

__all__ = ["Clip", "Document", "PathLike", "collector_paused", "diff", "load", "new", "open"]
