"""What differs between two models of any format, matched by structure where their names differ."""

from netwright.analysis.diff.changes import Change, Diff, Renaming, Verb
from netwright.analysis.diff.matching import Matching, match_models
from netwright.analysis.diff.reporting import diff_models

__all__ = ["Change", "Diff", "Matching", "Renaming", "Verb", "diff_models", "match_models"]
