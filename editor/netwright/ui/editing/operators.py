"""Choosing an operator, and putting a node of it where the user points."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from netwright import ops
from netwright.graph import Model, Node, Value
from netwright.ops.catalog import editing_rules
from netwright.text import counted, printable
from netwright.ui.chooser import Choice, Chooser
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Item
from netwright.ui.editing.outcome import Point, edit, guarded
from netwright.ui.forms.labels import one_line

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab

_CUSTOM = re.compile(r"([\w.-]+?)(?:::|[.:])(\w+)")


class Operator(NamedTuple):
    name: str
    domain: str
    spec: ops.OperatorSpec | None


def choices(model: Model) -> list[Choice]:
    """Those of domains that the model does not import come last. Adding one of them imports its domain."""
    same, specs = editing_rules(model.format).same_domain, ops.all_specs(model)
    domains = {spec.domain for spec in specs}
    further = {domain for domain in domains if not any(same(domain, imported) for imported, _ in model.opsets)}
    specs.sort(key=lambda spec: (spec.domain in further, spec.domain, spec.name.casefold()))
    return [
        Choice(printable(spec.name), _gist(spec.doc), printable(spec.domain), Operator(spec.name, spec.domain, spec))
        for spec in specs
    ]


def _gist(doc: str) -> str:
    """The first sentence, without its markup."""
    words = re.sub(r"`|\*\*", "", re.sub(r"<br\s*/?>", " ", doc[:400])).split()
    return one_line(re.split(r"\. |(?<=[a-z]{2})\.(?=[A-Z][a-z]+ )", " ".join(words))[0], 400)


def typed_choice(model: Model, text: str) -> Choice | None:
    """Any operator can be typed as `domain.Name`, and one that is in no list must be."""
    match = _CUSTOM.fullmatch(text)
    if match is None:
        return None
    domain, name = match.groups()
    spec = ops.spec_of(model, Node("", name, domain, "", model.graph))
    if spec:
        return Choice(name, _gist(spec.doc), domain, Operator(name, domain, spec))
    return Choice(name, f"Your own operator, in the domain {domain}", "custom", Operator(name, domain, None))


def choose(tab: ModelTab, prompt: str, chosen: Callable[[Any], None], first: Sequence[Choice] = ()) -> None:
    prompt = f"{prompt}: type an operator, or domain.Name for your own"
    model = tab.document.model
    Chooser(tab, prompt, [*first, *choices(model)], guarded(tab, chosen), partial(typed_choice, model)).popup()


def _with_attributes(tab: ModelTab, verb: str, operator: Operator, apply: Callable[[dict[str, object]], None]) -> None:
    if operator.spec is None:
        apply({})
    else:
        from netwright.ui.forms.new_node import ask_attributes

        ask_attributes(tab, f"{verb} {printable(operator.name)}", operator.spec, apply)
    tab.canvas.setFocus()


def _flow_from(target: Item | None) -> Edge | Value | None:
    if isinstance(target, Node):
        return next(filter(None, target.outputs), None)
    return target if isinstance(target, Edge | Value) else None


def add(tab: ModelTab, operator: Operator, target: Item | None, at: Point | None = None) -> None:
    """Into the edge `target`, or after the node or value; with no target, joined to nothing."""
    document, graph = tab.document, tab.browser.view.graph
    flow = None if operator.spec and not operator.spec.inputs else _flow_from(target)

    def apply(attributes: dict[str, object]) -> None:
        options: dict[str, Any] = {"domain": operator.domain, "attributes": attributes}
        with edit(tab, at if flow is None else None) as made:
            if flow is None:
                made.append(document.add_node(operator.name, graph=graph, **options))
            elif isinstance(flow, Edge) and (flow.node is None or flow.port < len(flow.node.inputs)):
                position = flow.port if flow.node else None
                made.append(
                    document.insert_node(
                        operator.name, flow.value, before=flow.node or graph, position=position, **options
                    )
                )
            else:
                made.append(
                    document.insert_node(operator.name, flow.value if isinstance(flow, Edge) else flow, **options)
                )

    _with_attributes(tab, "Add", operator, apply)


def branch(tab: ModelTab, operator: Operator, source: Value, at: Point | None) -> None:
    """A new user of `source`, beside those that it has."""

    def apply(attributes: dict[str, object]) -> None:
        with edit(tab, at) as made:
            graph = tab.browser.view.graph
            made.append(
                tab.document.add_node(
                    operator.name, [source], graph=graph, domain=operator.domain, attributes=attributes
                )
            )

    _with_attributes(tab, "Add", operator, apply)


def ask_to_add(tab: ModelTab) -> None:
    target = tab.canvas.selection[0] if len(tab.canvas.selection) == 1 else None
    prompt = "Add" if _flow_from(target) is None else "Insert" if isinstance(target, Edge) else "Insert after"
    at = tab.canvas.controls.menu_point
    choose(tab, prompt, lambda operator: add(tab, operator, target, at))


def ask_to_branch(tab: ModelTab) -> None:
    source = _flow_from(tab.canvas.selection[0])
    assert source
    value = source.value if isinstance(source, Edge) else source
    choose(tab, "Branch off", lambda operator: branch(tab, operator, value, None))


def ask_to_change(tab: ModelTab) -> None:
    nodes = tab.selected_nodes()

    def change(operator: Operator) -> None:
        def apply(attributes: dict[str, object]) -> None:
            label = f"Change {counted(len(nodes), 'node')} to {printable(operator.name)}" if len(nodes) > 1 else ""
            with tab.document.step(label):
                for node in tab.document.history.through(nodes):
                    tab.document.change_operator(node, operator.name, domain=operator.domain, attributes=attributes)

        required = [each.name for each in operator.spec.attributes.values() if each.required] if operator.spec else []
        if all(node.attribute(name) for node in nodes for name in required):
            apply({})
        else:
            _with_attributes(tab, "Change to", operator, apply)

    choose(tab, "Change to", change)


def ask_to_replace(tab: ModelTab, chains: list[list[Node]], noun: str) -> None:
    def replace(operator: Operator) -> None:
        def apply(attributes: dict[str, object]) -> None:
            with edit(tab, reveal=False) as made:
                made += tab.document.replace_chains(
                    chains, operator.name, domain=operator.domain, attributes=attributes
                )

        _with_attributes(tab, "Replace by", operator, apply)

    choose(tab, f"Replace {noun} by", replace)
