"""The errors that users see. Each message is one sentence that names the cause."""

from typing import Any


class Error(Exception):
    """Something that Netwright refused or could not do. The document is as it was before."""


class OpenError(Error):
    """The file cannot be read, or is not a model."""


class DataError(Error):
    """A tensor's values cannot be read: its file is missing, short or changed, or its data is malformed."""


class SaveError(Error):
    """Nothing was saved, and whatever was at the destination is still whole."""


class FileChangedError(SaveError):
    """Saving would overwrite what another program wrote since the model was opened."""


class LossError(SaveError):
    """The form that was asked for cannot hold all of the model."""


class EditError(Error):
    """An edit was refused."""


class RecipeError(EditError):
    """A recipe cannot be read or written, or one of its steps does not fit the model."""


class RunError(Error):
    """The runtime would not load or run the model. `node` is the `Node` at which it stopped, or None."""

    def __init__(self, message: str, node: Any = None) -> None:
        super().__init__(message)
        self.node = node


class NotFoundError(Error, LookupError):
    """A name matches nothing in the model, or more than one thing."""


class CancelledError(Error):
    """The user stopped the work."""
