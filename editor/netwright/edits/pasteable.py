"""What pasting needs of a clip. Making one takes a codec."""

from abc import ABC, abstractmethod

from netwright.graph import Model


class Pasteable(ABC):
    @abstractmethod
    def contents(self) -> Model:
        """A new model each time, which pasting takes apart."""
