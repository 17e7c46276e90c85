"""Everything that is wrong with a model, each problem on its node. Finding them only reads the model."""

from collections.abc import Callable

from netwright.analysis.problems import operators, wiring
from netwright.analysis.problems.data import DataCheck
from netwright.analysis.shapes.formats import analyst
from netwright.analysis.shapes.results import Examination, Problem, Severity, tally
from netwright.graph import Graph, Model, Node
from netwright.progress import Progress, ignore_progress, portion

__all__ = ["Examination", "Problem", "Severity", "examine", "structural_problems", "tally"]


def structural_problems(model: Model, graph: Graph, progress: Progress = ignore_progress) -> list[Problem]:
    """What can be seen in one graph, without its subgraphs, and without inference or a child process."""
    return _errors_first(_structure(model, [graph], progress)[0])


def examine(
    model: Model, progress: Progress = ignore_progress, on_partial: Callable[[Examination], None] | None = None
) -> Examination:
    """The types as `infer_types` gives them, and all problems, errors first.

    `on_partial` is called on this thread: with the structural problems and no types, and then with the types and all
    but what the runtime refuses. Raises `ChildError` if the child process fails.
    """
    graphs = list(model.graphs())
    structural, malformed = _structure(model, graphs, portion(progress, 0, 0.2))
    structural += operators.recursion_problems(model, portion(progress, 0.2, 0.2))

    def joined(found: Examination) -> Examination:
        # A node's later faults mostly follow from its first, and a function's nodes are seen once for each call.
        seen: set[object] = set(malformed)
        problems = list(structural)
        for problem in found.problems:
            subject = problem.value or problem.node or problem.message
            if subject not in seen:
                seen.add(subject)
                problems.append(problem)
        return Examination(found.types, _errors_first(problems))

    def tell(found: Examination) -> None:
        if on_partial:
            on_partial(joined(found))

    tell(Examination({}, []))
    return joined(analyst(model).infer(model, portion(progress, 0.2, 1), ask_runtime=True, on_partial=tell))


def _structure(model: Model, graphs: list[Graph], progress: Progress) -> tuple[list[Problem], set[Node]]:
    """The problems, and the nodes that depart from their specs."""
    pace = portion(progress, 0, 0)
    names, data = wiring.NameCheck(pace), DataCheck(pace)
    problems: list[Problem] = []
    malformed: set[Node] = set()
    explained: set[Node] = set()
    for graph in graphs:
        violations = [*operators.spec_problems(model, graph, pace)]
        particular = [*analyst(model).format_problems(model, graph, pace)]
        malformed.update(each.node for each in violations if each.node)
        explained.update(each.node for each in particular if each.node and not each.value)
        problems += wiring.order_problems(graph, analyst(model).RUNS_IN_LISTED_ORDER, pace)
        problems += wiring.dangling_problems(graph, pace)
        problems += names.problems(graph) if analyst(model).NAMES_IDENTIFY else ()
        problems += violations + particular
        problems += data.problems(graph)
    problems += operators.unknown_operators(model, graphs, explained, pace)
    progress(1)
    return problems, malformed


def _errors_first(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: problem.severity is not Severity.ERROR)
