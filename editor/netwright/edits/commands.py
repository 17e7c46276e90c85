"""Running a command: record it, do it, and bring about its necessary consequences."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Concatenate, ParamSpec, TypeVar

from netwright import ops
from netwright.edits import arguments, order, signatures, tensor_tables
from netwright.edits.history import Call, History, Step
from netwright.edits.stale import revise_types
from netwright.errors import EditError
from netwright.graph import Element
from netwright.ops.catalog import editing_rules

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

    def work() -> Result:
        subject = next((each for each in args if isinstance(each, Element)), None)
        if reason := ops.unsupported(step.model, command.__name__, subject):
            raise EditError(reason)
        formal = list(_signature(command).parameters.values())[1:]
        recorded = {
            parameter.name: arguments.encode(step.model, given)
            for parameter, given in zip(formal, args, strict=False)
            if type(given) is not type(parameter.default) or given != parameter.default
        }
        result = command(step, *args, **kwargs)
        order.mend(step)
        commanded = len(step.primitives)
        revise_types(step)
        if editing_rules(step.model.format).LISTS_TENSORS:
            tensor_tables.complete(step, commanded)
        signatures.follow_interfaces(step)
        step.calls.append(Call(command.__name__, recorded, step.label, step.saw, len(step.primitives)))
        return result

    with history.transaction(command.__name__.replace("_", " ").capitalize()) as step:
        return history.attendant.run(work)
