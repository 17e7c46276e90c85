"""The module hierarchy of a graph, from scoped names and from PyTorch's `namespace` metadata."""

from netwright.analysis.groups.building import build_hierarchy
from netwright.analysis.groups.hierarchy import Hierarchy
from netwright.analysis.groups.tree import Group

__all__ = ["Group", "Hierarchy", "build_hierarchy"]
