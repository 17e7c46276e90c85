"""Open, browse, edit and save neural network models."""

__version__ = "0.1.0"
