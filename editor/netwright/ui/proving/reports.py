"""The results of a run, a comparison and a diff as words and rows. Making them touches no widget."""

from collections.abc import Sequence
from typing import NamedTuple

from netwright.analysis.diff import Diff, Verb
from netwright.analysis.running.comparison import Comparison
from netwright.analysis.running.data import describe, has_non_finite, outline
from netwright.analysis.running.deviation import Deviation
from netwright.analysis.running.runs import Run
from netwright.analysis.titles import node_title
from netwright.errors import RunError
from netwright.graph import Node, Value
from netwright.text import duration

VERB_TONES = {Verb.ADDED: "success", Verb.CHANGED: "warning", Verb.REMOVED: "error"}
_MARKS = {Verb.ADDED: "+", Verb.CHANGED: "~", Verb.REMOVED: "−"}


class Row(NamedTuple):
    cells: tuple[str, ...]
    target: Node | Value | None = None
    tone: str = "muted"
    """The colour of the first cell, by its name in the theme."""


class Report(NamedTuple):
    headline: str
    tone: str = "muted"
    titles: tuple[str, ...] = ()
    rows: Sequence[Row] = ()


def run_report(run: Run, error: RunError | None) -> Report:
    faulty = {value for value, data in run.results.items() if has_non_finite(data)}
    rows = [Row(("Stopped at", node_title(error.node), "", ""), error.node, "error")] if error and error.node else []
    for role, values in ("Output", run.results), ("Input", run.feeds):
        rows += (
            Row((role, value.name, describe(data), outline(data)), value, "error" if value in faulty else "muted")
            for value, data in values.items()
        )
    titles = "", "Name", "Type", "Values"
    if error:
        return Report(str(error), "error", titles, rows)
    advice = "An output holds NaN or infinity." if faulty else "Click any edge to see its values."
    headline = " ".join([f"Ran in {duration(run.seconds)}.", advice, *run.notes])
    return Report(headline, "warning" if faulty else "", titles, rows)


def comparison_report(comparison: Comparison) -> Report:
    rows = [
        _figures(
            _judgement(each.deviation) if each.old and each.new else "Not compared",
            each.title,
            each.deviation,
            each.new,
        )
        for each in comparison.outputs
    ]
    sentences = [comparison.verdict()]
    if parting := comparison.parting:
        sentences.append(f"They first part at {node_title(parting.node)}.")
    for label, each in ("Beyond rounding at", comparison.beyond_rounding), ("First part at", parting):
        if each:
            rows.insert(0, _figures(label, node_title(each.node), each.deviation, each.node))
    titles = "", "Output or node", "Max abs. error", "Max rel. error", "Cosine similarity"
    return Report(" ".join(sentences + comparison.notes), "" if comparison.close else "warning", titles, rows)


def _judgement(deviation: Deviation) -> str:
    return "Identical" if deviation.identical else "Close" if deviation.close else "Differs"


def _figures(label: str, name: str, apart: Deviation, target: Node | Value | None) -> Row:
    figures = f"{apart.absolute:.3g}", f"{apart.relative:.3g}", f"{apart.cosine:.6f}"
    cells = label, name, *(("–", "–", apart.mismatch) if apart.mismatch else figures)
    return Row(cells, target, "success" if apart.close else "warning")


def diff_report(diff: Diff, against: str) -> Report:
    rows = [
        Row((f"{_MARKS[verb]} {verb.title()} {subject}", where, detail), new or near, VERB_TONES[verb])
        for verb, subject, where, detail, _, new, near in diff.changes
    ]
    rows += (Row((f"Renamed {each.subject}", each.new, f"was {each.old}")) for each in diff.renamed_ports)
    return Report(f"Against {against}: {diff.tally().lower()}.", "", ("Change", "Where", "Detail"), rows)
