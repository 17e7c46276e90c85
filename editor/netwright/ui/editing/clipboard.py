"""Copied nodes. A clip can hold gigabytes of weights, so it stays out of the system's clipboard."""

from netwright.api import Clip

held: Clip | None = None
