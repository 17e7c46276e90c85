"""Search over all the graphs of a model. docs/finding.md gives the syntax."""

from netwright.analysis.search.index import Index, Match
from netwright.analysis.search.matching import find, search
from netwright.analysis.search.query import QueryError

__all__ = ["Index", "Match", "QueryError", "find", "search"]
