"""Finding the files that hold a model's external data."""

import os
from pathlib import Path, PureWindowsPath

from netwright.codecs.origin import Origin
from netwright.codecs.storage import FileStore, MissingStore, Span, Store
from netwright.text import quoted


def is_inside(path: Path, *folders: Path) -> bool:
    """Whether `path`, with all links followed, lies under one of `folders`."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in folders)


class DataFiles:
    """The data files of one model, each looked up once, when the model is opened."""

    def __init__(self, origin: Origin, known: dict[str, Store] | None = None) -> None:
        self._origin = origin
        self._stores = known or {}

    def span(self, place: dict[str, str], expected_length: int | None) -> Span:
        """The bytes that a tensor's `external_data` entries point to. Any fault shows when they are read."""
        location = place.get("location", "")
        if location not in self._stores:
            self._stores[location] = self._find(location)
            self._origin.stores.append(self._stores[location])
            self._origin.data_stores.append(self._stores[location])
        store = self._stores[location]
        try:
            offset = int(place.get("offset") or 0)
            rest = max(store.size - offset, 0) if expected_length is None else expected_length
            length = int(place.get("length") or 0) or rest
        except ValueError:
            offset = length = -1
        if not (0 <= offset < 2**63 and 0 <= length < 2**63):
            return Span(MissingStore(location, f"A tensor has no valid offset and length in {quoted(location)}."), 0, 0)
        return Span(store, offset, length)

    def _find(self, location: str) -> Store:
        model, name = self._origin.path, quoted(location)
        if model is None:
            return MissingStore(location, f"The weights are in {name}, which a model given as bytes cannot reach.")
        parts = PureWindowsPath(location)  # which knows both separators, and drives
        if not location or "\0" in location or parts.anchor or ".." in parts.parts:
            return MissingStore(location, f"The data file {name} is not read, since it is not in the model's folder.")
        # The Hugging Face cache links both the model and its data into one other folder.
        real_folder = model.resolve().parent
        path = model.parent / location
        if not os.path.lexists(path):
            path = real_folder / location
        if not is_inside(path, model.parent, real_folder):
            return MissingStore(
                location, f"The data file {name} is not read, since it links out of the model's folder."
            )
        try:
            return FileStore(path, location)
        except OSError as error:
            return MissingStore(
                location, f"Cannot read the data file {name}: {error.strerror}.", model.parent / location
            )
