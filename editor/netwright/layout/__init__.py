"""Layered drawing of a directed graph: box sizes and wires in, geometry out. docs/layout.md explains the method."""

from netwright.layout.amending import Amendment, amend
from netwright.layout.frames import layered_layout
from netwright.layout.geometry import Geometry
from netwright.layout.plans import LayoutCache
from netwright.layout.wiring import Wire, wiring_graph

__all__ = ["Amendment", "Geometry", "LayoutCache", "Wire", "amend", "layered_layout", "wiring_graph"]
