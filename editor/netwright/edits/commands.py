"""Running a command: record it, do it, and bring about its necessary consequences."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Concatenate, ParamSpec, TypeVar

from netwright.edits import arguments, order
from netwright.edits.history import Call, History, Step
from netwright.edits.stale import revise_types

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_signature = cache(inspect.signature)


def run(
    history: History,
    command: Callable[Concatenate[Step, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """A command has the name and the parameters of the `Document` method by which a recipe calls it again.

    Keyword-only parameters are services from the caller, and are not recorded.
    """
    with history.transaction() as step:
        formal = list(_signature(command).parameters.values())[1:]
        recorded = {
            parameter.name: arguments.encode(step.model, given)
            for parameter, given in zip(formal, args, strict=False)
            if type(given) is not type(parameter.default) or given != parameter.default
        }
        result = command(step, *args, **kwargs)
        order.mend(step)
        revise_types(step)
        step.calls.append(Call(command.__name__, recorded, step.label, step.saw, len(step.primitives)))
    return result
