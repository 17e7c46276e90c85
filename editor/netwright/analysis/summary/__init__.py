"""Operator counts, and parameters, bytes and multiply-accumulates (MACs) for a model and its groups.

No weights are read. docs/finding.md says what counts.
"""

from netwright.analysis.summary.costs import Cost, GroupCost, NodeCost, Summary
from netwright.analysis.summary.counting import node_costs, summarize
from netwright.analysis.summary.dims import open_dims, sized_inputs, types_at

__all__ = [
    "Cost",
    "GroupCost",
    "NodeCost",
    "Summary",
    "node_costs",
    "open_dims",
    "sized_inputs",
    "summarize",
    "types_at",
]
