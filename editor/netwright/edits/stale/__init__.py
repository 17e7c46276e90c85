"""Stored types that an edit has made stale are corrected or dropped within it: runtimes trust them."""

from netwright.edits.history import Step
from netwright.edits.stale.dtypes import revise_dtypes
from netwright.edits.stale.findings import forget_findings, leads_nowhere
from netwright.edits.stale.likeness import Comparison
from netwright.edits.stale.shapes import revise_shapes
from netwright.edits.stale.states import Before


def revise_types(step: Step) -> None:
    """Follow up the primitives that `step` has applied so far."""
    forget_findings(step, step.primitives)
    before = Before(step)
    before.suspects = [node for node in before.suspects if not leads_nowhere(step, node)]
    if before.suspects or before.sources or before.swapped_outputs:
        comparison = Comparison(before)
        revise_dtypes(step, comparison)
        revise_shapes(step, comparison)
