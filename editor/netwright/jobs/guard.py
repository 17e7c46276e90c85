"""The last word on every job: it may not leave an error that the model did not have."""

from collections.abc import Callable

from netwright.analysis.problems import examine
from netwright.analysis.shapes.results import Problem, Severity
from netwright.graph import Model
from netwright.jobs.draft import Draft
from netwright.jobs.reports import Remark
from netwright.progress import Progress, portion


def check_no_harm(draft: Draft, runtime_refusal: Callable[[Model, Progress], str], progress: Progress) -> None:
    _check_nodes(draft, portion(progress, 0, 0.7))
    refusal = runtime_refusal(draft.model, portion(progress, 0.7, 0.9))
    if refusal and not runtime_refusal(draft.original, portion(progress, 0.9, 1)):
        draft.refuse_if([Remark(refusal + draft.advice)])


def _check_nodes(draft: Draft, progress: Progress) -> None:
    after = _errors(draft.model, portion(progress, 0, 0.9))
    before = _errors(draft.original, portion(progress, 0.9, 1)) if after else []
    known: set[object] = {each.message for each in before} | {each.node for each in before if each.node}
    draft.refuse_if(
        [
            Remark(f"{each.where} would be left with an error: {each.message}", draft.originals.get(each.node))
            for each in after
            if each.message not in known and draft.originals.get(each.node) not in known
        ]
    )


def _errors(model: Model, progress: Progress) -> list[Problem]:
    return [each for each in examine(model, progress).problems if each.severity is Severity.ERROR]
