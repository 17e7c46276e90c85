"""Walks a skeleton node by node, so that a failure on one node costs only that node its shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from netwright.analysis.onnx import operators
from netwright.analysis.onnx.call import Call, Conflict, ConflictError, Outcome
from netwright.analysis.onnx.control import control_rule
from netwright.analysis.onnx.facts import UNKNOWN, Fact, dtype_of, shape_of
from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.onnx.snapshot import OMITTED, Body, Definition, Imports, Setting, Skeleton, Step
from netwright.analysis.onnx.stale import Stale, contradiction
from netwright.analysis.shapes.types import common_type, has_rank, is_typed, resized, shapeless
from netwright.graph import TensorType, Type
from netwright.progress import Progress

_LOOKAHEAD = 48
_MAX_GUESSES = 3
_MAX_CALL_DEPTH = 64
_SPARE_VISITS = 300_000
"""Nested calls and loops multiply the work. Past this many visits more than there are values, they go unexplored."""


Sites = tuple[int, ...]
"""The nodes whose calls lead to a visit of a function, the outermost first."""


class _Scope(NamedTuple):
    imports: Imports
    reached: bool | None = True
    """Whether a run gets here, or None if that depends on the data."""
    settings: dict[str, Setting] | None = None
    """In a function, the attributes of the call."""
    callers: tuple[tuple[str, str, str], ...] = ()
    sites: Sites = ()


class Inference:
    """With `trusting`, a stored shape fills in where inference finds not even a rank."""

    def __init__(self, skeleton: Skeleton, trusting: bool, progress: Progress) -> None:
        self._skeleton = skeleton
        self._trusting = trusting
        self._progress = progress
        self._scope = _Scope(skeleton.imports)
        self._facts: list[Fact | None] = [*[UNKNOWN] * len(skeleton.stored), None]  # the last is at OMITTED
        self._outcomes: dict[object, tuple[Call, Outcome]] = {}
        self._seen: list[tuple[int, Type | None, Sites]] = []
        self._called: set[tuple[str, str, str]] = set()
        self._spoiled: dict[int, Stale | None] = {}
        self._visits = 0
        self._failures = 0
        self._guesses = 0
        self._cut_short = False
        self.sizes = Sizes()
        self.trusted = False
        """Whether any stored shape was taken on trust."""
        self.conflicts: list[Conflict] = []
        self.stale: list[Stale] = []
        self.calls: list[tuple[int, Call]] = []
        """Each visit to a node of a plain operator that shows no conflict."""

        for body in skeleton.graphs:
            self.run(body, [self.stated(value) for value in body.inputs], True)
        cut_short = self._cut_short  # then a function has calls that were not seen, and must be inferred from nothing
        for key, definition in skeleton.functions.items():
            if key not in self._called or cut_short:
                unknown = [UNKNOWN] * len(definition.body.inputs)
                self._enter(definition, _Scope(definition.imports, False, None, (key,)), unknown)
        self._name_outputs()

    def types(self) -> list[Type | None]:
        """For each value, what held on all visits, with sizes as they are shown."""
        found: dict[int, Type | None] = {}
        shown: dict[Type | None, Type | None] = {}
        for value, type, _ in self._seen:
            found[value] = common_type(found.get(value, type), type)
        for type in set(found.values()):
            shown[type] = resized(type, self.sizes.shown) if is_typed(type) or shape_of(Fact(type)) else None
        return [shown.get(found.get(value)) for value in range(len(self._skeleton.stored))]

    def types_by_call(self) -> dict[Sites, dict[int, Type]]:
        """As `types`, with each call of a function apart."""
        found: dict[Sites, dict[int, Type]] = {}
        shown = cache(lambda type: resized(type, self.sizes.shown))
        for value, type, sites in self._seen:
            if known := shown(type):
                found.setdefault(sites, {})[value] = known
        return found

    def checkpoint(self) -> Callable[[], None]:
        logs: list[list[Any]] = [self._seen, self.conflicts, self.stale, self.calls]
        lengths = [len(log) for log in logs]

        def forget() -> None:
            for log, length in zip(logs, lengths, strict=True):
                del log[length:]

        return forget

    def run(self, body: Body, inputs: Sequence[Fact | None], reached: bool | None) -> tuple[list[Fact], bool]:
        outer, failures = self._scope, self._failures
        self._scope = outer._replace(reached=False if False in (outer.reached, reached) else outer.reached and reached)
        for value, fact in zip(body.inputs, inputs, strict=False):
            self._facts[value] = None if fact is None else self._named(fact, filled=body is self._skeleton.graphs[0])
            if fact is not None:
                self._seen.append((value, fact.type, self._scope.sites))
        for value, fact in body.constants:
            self._define(value, fact, None)
        self._walk(body.steps)
        self._scope = outer
        failed, self._failures = self._failures > failures, failures
        return [self._facts[value] or UNKNOWN for value in body.outputs], failed

    @property
    def _exhausted(self) -> bool:
        return self._visits > 3 * len(self._facts) + _SPARE_VISITS

    def _walk(self, steps: list[tuple[Any, ...]]) -> None:
        for position, fields in enumerate(steps):
            self._visits += 1
            if not self._visits & 63:
                self._progress(min(len(self._seen) / len(self._facts), 1))
            step = Step(*fields)
            outcome = self._visit(step)
            if outcome.alternatives and self._guesses < _MAX_GUESSES and not self._exhausted:
                ahead = steps[position + 1 : position + _LOOKAHEAD]
                viable = [each for each in outcome.alternatives if self._can_go_on(step, Outcome(each), ahead)]
                outcome = Outcome(viable[0]) if len(viable) == 1 else outcome
            self._settle(step, outcome)

    def _can_go_on(self, step: Step, guess: Outcome, ahead: list[tuple[Any, ...]]) -> bool:
        """PyTorch exports `squeeze` as an If whose branches differ in rank, of which what follows takes only one."""
        forget, failures = self.checkpoint(), self._failures
        self._guesses += 1
        self._settle(step, guess)
        self._walk(ahead)
        self._guesses -= 1
        forget()
        failed, self._failures = self._failures > failures, failures
        return not failed

    def _visit(self, step: Step) -> Outcome:
        call, outcome = self._apply(step)
        if call.schema is None and (definition := self._skeleton.functions.get(step.operation[:3])):
            return Outcome(tuple(self._call(step, call, definition)))
        if step.bodies:
            return self._control(step, call)
        if not outcome.conflict and self._scope.reached is not False:
            self.calls.append((step.node, call))
        return outcome

    def _settle(self, step: Step, outcome: Outcome) -> None:
        failed, reached = bool(outcome.conflict) and not outcome.tolerated, self._scope.reached
        self._failures += failed or outcome.doomed
        if outcome.conflict and reached is not False:
            doubt = " A run fails if it gets here." if reached is None else ""
            doubt = " That is against the standard, though onnxruntime may run it." if outcome.tolerated else doubt
            self.conflicts.append(Conflict(step.node, outcome.conflict + doubt, certain=not doubt))
        spoiled = next(filter(None, map(self._spoiled.get, step.inputs)), None) if self._spoiled else None
        for index, value in enumerate(step.outputs):
            if value != OMITTED:
                self._define(
                    value, outcome.outputs[index] if index < len(outcome.outputs) else UNKNOWN, spoiled, failed
                )

    def _apply(self, step: Step) -> tuple[Call, Outcome]:
        """Models repeat themselves, so each distinct question is asked once."""
        operation, passed = step.operation, self._scope.settings
        if passed is not None:
            settings = ((name, passed.get(each.reference) if each.reference else each) for name, each in operation[3])
            operation = operation._replace(settings=tuple((name, each) for name, each in settings if each))
        inputs = tuple([self._facts[value] for value in step.inputs])
        key = operation, self._scope.imports, inputs, tuple([value != OMITTED for value in step.outputs])
        known = self._outcomes.get(key)
        if known is None:
            call = Call(*key)
            known = self._outcomes[key] = (
                call,
                Outcome(()) if step.bodies else operators.infer(call, self.sizes),
            )
        return known

    def _call(self, step: Step, call: Call, definition: Definition) -> list[Fact]:
        key, scope = step.operation[:3], self._scope
        if key in scope.callers or len(scope.callers) >= _MAX_CALL_DEPTH or self._exhausted:
            self._cut_short = True
            return []
        self._called.add(key)
        settings = dict(definition.defaults + call.operation.settings)
        inputs = [call.input(index) for index in range(len(definition.body.inputs))]
        imports = tuple(dict(scope.imports + definition.imports).items())
        inner = _Scope(imports, scope.reached, settings, (*scope.callers, key), (*scope.sites, step.node))
        return self._enter(definition, inner, inputs)

    def _enter(self, definition: Definition, scope: _Scope, inputs: Sequence[Fact | None]) -> list[Fact]:
        outer, self._scope = self._scope, scope
        outputs, failed = self.run(definition.body, inputs, True)
        self._scope = outer
        self._failures += failed
        return outputs

    def _control(self, step: Step, call: Call) -> Outcome:
        rule = None if self._exhausted else control_rule(call)
        forget, conflict = self.checkpoint(), ""
        try:
            if rule:
                return rule(self, call, dict(step.bodies))
        except ConflictError as error:
            conflict = str(error)
        except (LookupError, TypeError, ValueError):  # a malformed node, which the check against its spec reports
            pass
        forget()
        for _, body in step.bodies:
            self.run(body, [self.stated(value) for value in body.inputs], None)
        return Outcome((), conflict)

    def stated(self, value: int) -> Fact:
        stored = resized(self._skeleton.stored[value], self.sizes.stated)
        if isinstance(stored, TensorType):
            return Fact(stored)
        # In a sequence, files use one symbol for sizes that differ from item to item.
        return Fact(resized(stored, lambda size: size if isinstance(size, int) else None))

    def _named(self, fact: Fact, filled: bool = False) -> Fact:
        """With a symbol for each unknown size, so that it can be recognised further on."""
        type = fact.type
        if isinstance(type, TensorType) and type.shape and None in type.shape:
            return Fact(resized(type, lambda size: self.sizes.fresh(filled) if size is None else size))
        return fact

    def _define(self, value: int, fact: Fact, spoiled: Stale | None, failed: bool = False) -> None:
        stored = self._skeleton.stored[value]
        if stored is not None and not failed:
            contradicts = contradiction(stored, fact.type, self.sizes)
            if contradicts is None:
                fact = self._completed(fact, value)
            elif self._scope.reached is not False:
                spoiled = self._note_stale(value, fact, contradicts and bool(self._scope.reached), spoiled)
        if spoiled or value in self._spoiled:
            self._spoiled[value] = spoiled
        self._facts[value] = fact = self._named(fact)
        self._seen.append((value, fact.type, self._scope.sites))

    def _completed(self, fact: Fact, value: int) -> Fact:
        """`fact` with what it lacks taken from the stored type."""
        if has_rank(fact.type):
            return fact
        self.trusted = True
        stated = self.stated(value) if self._trusting else Fact(shapeless(self._skeleton.stored[value]))
        if not isinstance(fact.type, TensorType):
            return stated
        dtype = dtype_of(fact if is_typed(fact.type) else stated)
        return Fact(TensorType(dtype, shape_of(stated if fact.type.shape is None else fact)))

    def _note_stale(self, value: int, fact: Fact, contradicts: bool, upstream: Stale | None) -> Stale:
        if upstream is None or (contradicts and not upstream.contradicts):
            self.stale.append(Stale(value, resized(fact.type, self.sizes.shown), contradicts))
            return self.stale[-1]
        upstream.followers += 1
        return upstream

    def _name_outputs(self) -> None:
        """A size that depends on the data takes the name that the model's outputs give it."""
        for value in self._skeleton.graphs[0].outputs:
            inferred, stored = shape_of(self._facts[value]), shape_of(Fact(self._skeleton.stored[value]))
            if inferred and stored and len(inferred) == len(stored):
                for size, name in zip(inferred, stored, strict=True):
                    self.sizes.suggest_name(size, name)
