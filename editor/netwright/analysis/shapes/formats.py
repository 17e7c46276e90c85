"""Finds what analyses a model, by its format."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from typing import Protocol, cast

from netwright.analysis.shapes.results import Examination, Problem, TypesByCall
from netwright.graph import Graph, Model, Type, Value
from netwright.progress import Progress


class Analyst(Protocol):
    """What the package of each format offers."""

    NAMES_IDENTIFY: bool
    """Whether a graph is wired by names, which must therefore differ."""
    RUNS_IN_LISTED_ORDER: bool

    def format_problems(self, model: Model, graph: Graph, progress: Progress) -> Iterator[Problem]:
        """Where one graph, without its subgraphs, breaks rules that only this format has."""

    def infer(
        self, model: Model, progress: Progress, ask_runtime: bool, on_partial: Callable[[Examination], None] | None
    ) -> Examination:
        """The types, with the problems that inference finds and, if asked, those that the runtime does."""

    def infer_calls(self, model: Model, inputs: Mapping[Value, Type], progress: Progress) -> TypesByCall:
        """The types if the inputs had these."""


def analyst(model: Model) -> Analyst:
    return cast(Analyst, importlib.import_module(f"netwright.analysis.{model.format}"))
