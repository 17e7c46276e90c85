"""A journal of each open model's unsaved edits, and getting them back after a crash. It knows no file format."""

from netwright.recovery.journal import Journal
from netwright.recovery.leftovers import Leftover, RecoveryError, find_leftovers

__all__ = ["Journal", "Leftover", "RecoveryError", "find_leftovers"]
