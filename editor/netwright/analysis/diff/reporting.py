"""Goes through the pairs of a matching, and lists how they differ and what has no partner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Literal

from netwright import ops
from netwright.analysis.diff.changes import Change, Diff, Renaming, Verb
from netwright.analysis.diff.contents import (
    attribute_difference,
    quantization_difference,
    tensor_difference,
    transition,
)
from netwright.analysis.diff.entries import differing_entries, header_entries, note_entries, opset_entries
from netwright.analysis.diff.matching import GraphPair, Matching, match_models
from netwright.analysis.diff.weights import WeightMatcher
from netwright.analysis.shapes.types import resized
from netwright.analysis.titles import node_title
from netwright.errors import Error
from netwright.graph import Attribute, Element, Function, Model, Node, Type, Value
from netwright.graph.types import shape_of
from netwright.progress import Progress, ignore_progress, paced, portion
from netwright.text import counted, printable, quoted, shorten


def diff_models(old: Model, new: Model, progress: Progress = ignore_progress) -> Diff:
    """Only reads the models. Raises `DataError` if a weight cannot be read."""
    if old.format != new.format:
        raise Error("The two models are in different formats, so their nodes cannot be matched.")
    return _Reporter(match_models(old, new, None, portion(progress, 0, 0.5)), portion(progress, 0.5, 1)).report()


class _Reporter:
    def __init__(self, matching: Matching, progress: Progress) -> None:
        self._matching = matching
        self._labels = matching.labels
        self._constants = matching.labels.constants
        self._progress = progress
        self._done = 0.0
        self._diff = Diff()
        self._new_nodes = {old: new for new, old in matching.nodes.items()}
        self._weights = WeightMatcher(matching)
        self._symbols: dict[str, str] = {}
        self._new_symbols: set[str] = set()
        self._types: dict[tuple[Type | None, Type | None], bool] = {}
        self._restated = 0

    def report(self) -> Diff:
        old, new = self._matching.old, self._matching.new
        for pair in self._matching.graphs:
            self._graph(pair)
        self._all_weights()
        paired = {graph for pair in self._matching.graphs for graph in pair[:2]}
        for verb, model in (Verb.REMOVED, old), (Verb.ADDED, new):
            for function in (function for function in model.functions if function not in paired):
                self._add(Change(verb, "function", printable(function.name), counted(len(function.nodes), "node")))
        self._entries("model", header_entries(old, self._labels), header_entries(new, self._labels))
        if self._restated:
            self._add(Change(Verb.CHANGED, "metadata", "stored types", f"of {counted(self._restated, 'inner value')}"))
        self._diff.renamings += (Renaming("dimension", *pair) for pair in self._symbols.items() if pair[0] != pair[1])
        return self._diff

    def _pause(self, share: float) -> None:
        self._progress(self._done)

    def _add(self, change: Change) -> None:
        self._diff.changes.append(change)

    def _name(
        self, subject: Literal["node", "value", "input", "output", "graph", "function"], old: Element, new: Element
    ) -> None:
        if old.name != new.name:
            self._diff.renamings.append(Renaming(subject, old.name, new.name))

    def _entries(
        self,
        where: str,
        old: Mapping[str, object],
        new: Mapping[str, object],
        former: Node | Value | None = None,
        element: Node | Value | None = None,
    ) -> None:
        for key, before, after in differing_entries(old, new):
            detail = f"{printable(shorten(key, 80))}: {transition(before, after)}"
            self._add(Change(Verb.between(before, after), "metadata", where, detail, former, element))

    def _value(self, subject: Literal["value", "input", "output"], old: Value, new: Value) -> None:
        """What any value has."""
        self._name(subject, old, new)
        self._notes(old, new)
        before, after = old.quantization, new.quantization
        if (before or after) and (detail := quantization_difference(before, after, self._labels, self._pause)):
            if subject == "value" and new in self._constants:
                self._add(Change(Verb.CHANGED, "weight", _where(new), detail, old, new))
            elif subject == "value":
                where = new.producer or new
                self._add(Change(Verb.CHANGED, "node", _where(where), detail, old.producer or old, where))
            else:
                self._add(Change(Verb.CHANGED, subject, _where(new), detail, old, new))

    def _notes(self, old: Node | Value, new: Node | Value) -> None:
        if (before := old.notes) != (after := new.notes):
            self._entries(_where(new), note_entries(before), note_entries(after), old, new)

    def _graph(self, pair: GraphPair) -> None:
        old, new, matched = pair.old, pair.new, self._matching.nodes
        self._ports("input", old.inputs, new.inputs, pair.inputs)
        self._ports("output", old.outputs, new.outputs, pair.outputs)
        for node in paced(old.nodes, self._pause):
            if node not in self._new_nodes and node not in self._labels.constant_nodes:
                self._add(Change(Verb.REMOVED, "node", _where(node), "", node, None, self._nearest(node)))
        ports = {*old.outputs, *new.outputs}
        for node in paced(new.nodes, self._pause):
            if node in matched:
                self._node(matched[node], node, ports)
            elif node not in self._labels.constant_nodes:
                self._add(Change(Verb.ADDED, "node", _where(node), "", None, node))
        title = printable(new.name or "graph")
        self._entries(title, note_entries(old.notes), note_entries(new.notes))
        self._name("function" if isinstance(new, Function) else "graph", old, new)
        if isinstance(old, Function) and isinstance(new, Function):
            before, after = (opset_entries(each, self._labels) | {"attributes": each.parameters} for each in (old, new))
            self._entries(title, before, after)
            self._attributes(title, old.defaults, new.defaults, None, None)

    def _nearest(self, node: Node) -> Node | None:
        users = (user for value in node.outputs if value for user in value.uses)
        sources = (value.producer for value in node.inputs if value and value.producer)
        return next(
            (self._new_nodes[each] for side in (users, sources) for each in side if each in self._new_nodes), None
        )

    def _ports(
        self,
        subject: Literal["input", "output"],
        old: Sequence[Value],
        new: Sequence[Value],
        pairs: list[tuple[Value, Value]],
    ) -> None:
        paired = dict.fromkeys(value for pair in pairs for value in pair)
        for value in (value for value in old if value not in paired):
            self._add(Change(Verb.REMOVED, subject, _where(value), transition(value.type, None), value))
        for value in (value for value in new if value not in paired):
            self._add(Change(Verb.ADDED, subject, _where(value), transition(None, value.type), None, value))
        kept = dict.fromkeys(value for value in old if value in paired)
        places = {value: place for place, value in enumerate(kept, 1)}
        reordered = list(kept) != list(dict.fromkeys(former for former, _ in pairs))
        for place, (former, value) in enumerate(pairs, 1):
            details = (
                [] if self._same_type(former.type, value.type) else [transition(former.type or "?", value.type or "?")]
            )
            if reordered and places[former] != place:
                details.append(f"position {places[former]} → {place}")
            if subject == "output" and not self._same_source(former, value):
                details.append(f"comes from {_source(former)} → {_source(value)}")
            if details:
                self._add(Change(Verb.CHANGED, subject, _where(value), "; ".join(details), former, value))
            of_model = new is self._matching.new.graph.inputs or new is self._matching.new.graph.outputs
            self._value(subject if of_model else "value", former, value)

    def _same_type(self, old: Type | None, new: Type | None) -> bool:
        """A symbol may have another name, if it has that name everywhere."""
        if (old, new) not in self._types:
            self._types[old, new] = self._agree(old, new)
        return self._types[old, new]

    def _agree(self, old: Type | None, new: Type | None) -> bool:
        for before, after in zip(shape_of(old) or (), shape_of(new) or (), strict=False):
            unseen = before not in self._symbols and after not in self._new_symbols
            if unseen and isinstance(before, str) and isinstance(after, str):
                self._symbols[before] = after
                self._new_symbols.add(after)
        return old == new or new == resized(
            old, lambda dim: self._symbols.get(dim, dim) if isinstance(dim, str) else dim
        )

    def _same_source(self, old: Value | None, new: Value | None) -> bool:
        """Two weights that it takes for the same are compared later."""
        if old is None or new is None:
            return old is new
        if new in self._constants and old in self._constants:
            return self._weights.pair_in_place(old, new)
        return self._matching.values.get(new) is old or (old.dangling and new.dangling)

    def _node(self, old: Node, new: Node, ports: set[Value]) -> None:
        labels, details = self._labels, []
        if not labels.same_operator(old, new):
            details.append(
                transition(*(f"{each.domain} {each.op_type} {each.overload}".strip() for each in (old, new)))
            )
        for position, (former, value) in enumerate(zip_longest(old.inputs, new.inputs)):
            if not self._same_source(former, value):
                details.append(f"input {position}: {_quoted(former)} → {_quoted(value)}")
        for position, (former, value) in enumerate(zip_longest(old.outputs, new.outputs)):
            if former is None or value is None:
                if former is not value:
                    details.append(f"output {position}: {_quoted(former)} → {_quoted(value)}")
            elif value not in ports and former not in ports:
                self._value("value", former, value)
                before, after = former.declared_type, value.declared_type
                if (before or after) and not self._same_type(before, after):
                    self._restated += 1
        if details:
            self._add(Change(Verb.CHANGED, "node", _where(new), "; ".join(details), old, new))
        if (old.attributes or new.attributes) and not labels.same_attributes(old.attributes, new.attributes):
            self._attributes(_where(new), old.attributes, new.attributes, old, new)
        self._name("node", old, new)
        self._notes(old, new)

    def _attributes(
        self, where: str, old: Sequence[Attribute], new: Sequence[Attribute], former: Node | None, node: Node | None
    ) -> None:
        before, after = ({each.name: each for each in side} for side in (old, new))
        spec = ops.spec_of(self._matching.new, node) if node else None
        for name in before | after:
            choices = spec.attributes[name].choices if spec and name in spec.attributes else {}
            if detail := attribute_difference(before.get(name), after.get(name), choices, self._labels, self._pause):
                verb = Verb.between(before.get(name), after.get(name))
                self._add(Change(verb, "attribute", where, f"{printable(name)}: {detail}", former, node))

    def _all_weights(self) -> None:
        for verb, side in zip((Verb.REMOVED, Verb.ADDED), self._weights.pair_the_rest(), strict=True):
            for value in side:
                ends = (value, None) if verb is Verb.REMOVED else (None, value)
                self._add(Change(verb, "weight", _where(value), str(self._constants[value].type), *ends))
        for done, (former, value) in enumerate(paced(list(self._weights.pairs), self._pause)):
            self._done = done / len(self._weights.pairs)
            self._weight(former, value)

    def _weight(self, old: Value, new: Value) -> None:
        details = [tensor_difference(self._constants[old], self._constants[new], self._labels, self._pause)]
        if (old.producer is None) != (new.producer is None):
            details.append(transition(*("constant node" if each.producer else "initializer" for each in (old, new))))
        if any(details):
            self._add(Change(Verb.CHANGED, "weight", _where(new), "; ".join(filter(None, details)), old, new))
        self._value("value", old, new)


def _where(element: Node | Value) -> str:
    title = node_title(element) if isinstance(element, Node) else printable(shorten(element.name, 120))
    graph = element.graph
    inner = graph.outer is not None or isinstance(graph, Function)
    return f"{printable(shorten(graph.name or 'subgraph', 60))} › {title}" if inner else title


def _quoted(value: Value | None) -> str:
    return "none" if value is None else quoted(value.name)


def _source(value: Value) -> str:
    return node_title(value.producer) if value.producer else quoted(value.name)
