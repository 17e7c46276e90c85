"""Wiring the outputs of a model to the inputs of another, which becomes a part of it."""

from collections.abc import Mapping

from netwright.analysis.shapes.types import resized, shapeless
from netwright.codecs.onnx import wire
from netwright.codecs.onnx.cloning import clone
from netwright.codecs.onnx.sources import GraphSource
from netwright.codecs.onnx.tensor_writer import known_span
from netwright.codecs.onnx.writer import Writer, source_of
from netwright.codecs.spool import detach
from netwright.codecs.storage import Span
from netwright.edits import constants, names, wiring
from netwright.edits import primitives as p
from netwright.edits.pasteable import Pasteable
from netwright.errors import EditError
from netwright.graph import Dim, Function, Model, Value
from netwright.graph.types import shape_of
from netwright.jobs.copying import Copier
from netwright.jobs.draft import Draft
from netwright.jobs.onnx import ir_version, opsets
from netwright.jobs.onnx.reading import is_symbol
from netwright.jobs.ports import is_fixed, likely_connections
from netwright.jobs.reports import BlockedError, Remark
from netwright.ops.onnx.domains import STANDARD, canonical, versions
from netwright.progress import Progress, portion
from netwright.text import counted, printable, quoted

_Wires = dict[Value, Value]
"""For an input of the other model, the output that feeds it."""


def merge(draft: Draft, other: Pasteable, connections: Mapping[str, str], keep_outputs: bool) -> None:
    draft.title = "Merge"
    model, contents = draft.model, other.contents()
    _check_portable(contents)
    with Draft(contents, portion(draft.progress, 0, 0.5)) as guest:
        guest.title = draft.title
        wires = _wires(model, guest.model, connections)
        symbols = _match_types(model, guest.model, wires)
        _align_versions(draft, guest)
        _bring_in(draft, guest.model, wires, symbols, keep_outputs)
    _bring_metadata(draft, contents)


def independent_copy(other: Model, progress: Progress) -> Model:
    """With its weights in a temporary file, since the history needs them for longer than their own file may last."""
    if other.format != "onnx":
        raise EditError("The other model is not an ONNX model.")
    copy = clone(other, independent=False)[0]
    writer = Writer(copy, {}, portion(progress, 0, 0.1))
    chunks = [*wire.chunks(writer.encode()), *(known_span(source_of(copy), each) for each in writer.tensors.written)]
    detach({id(each): each for each in chunks if isinstance(each, Span)}.values(), portion(progress, 0.1, 1))
    return copy


def _check_portable(other: Model) -> None:
    if other.side_graphs:
        raise EditError("The other model has training information, which merging would lose.")
    if any(isinstance(graph.source, GraphSource) and graph.source.annotated for graph in other.graphs()):
        raise EditError("The other model has quantization annotations, which merging would lose.")


def _wires(model: Model, other: Model, connections: Mapping[str, str]) -> _Wires:
    outputs = {value.name: value for value in model.graph.outputs}
    inputs = {value.name: value for value in other.graph.required_inputs()}
    connections = connections or likely_connections(model, other)
    if not connections:
        raise EditError("No output has the name of an input of the other model; say which feeds which.")
    outputs = {value.name: value for value in model.graph.required_inputs()} | outputs
    for target, source in connections.items():
        if target not in inputs:
            raise EditError(f"The other model has no input named {quoted(str(target))}.")
        if source not in outputs:
            raise EditError(f"The model has no output or input named {quoted(str(source))}.")
    return {inputs[target]: outputs[source] for target, source in connections.items()}


def _match_types(model: Model, other: Model, wires: _Wires) -> dict[Dim, Dim]:
    """What the other model's symbols become. Runtimes take one symbol for one size, so namesakes are told apart."""
    symbols: dict[Dim, Dim] = {}
    for target, source in wires.items():
        given, wanted = shape_of(source.type), shape_of(target.type)
        fits = None in (source.type, target.type) or shapeless(source.type) == shapeless(target.type)
        if fits and given is not None and wanted is not None:
            pairs = list(zip(given, wanted, strict=False))
            fits = len(given) == len(wanted) and all(a == b or not (is_fixed(a) and is_fixed(b)) for a, b in pairs)
            symbols |= {b: a for a, b in pairs if is_symbol(b) and (is_fixed(a) or is_symbol(a))}
        if not fits:
            gives, takes = (f"{quoted(each.name)} is {printable(str(each.type))}" for each in (source, target))
            raise EditError(f"{gives}, but the other model's {takes}.")
    ours, theirs = _symbols(model), _symbols(other)
    for symbol in sorted(ours & theirs - symbols.keys()):
        symbols[symbol] = renamed = names.unique(symbol, (ours | theirs).__contains__)
        theirs.add(renamed)
    return symbols


def _symbols(model: Model) -> set[str]:
    shapes = {shape_of(value.declared_type) or () for graph in model.graphs() for value in graph.values()}
    return {dim for shape in shapes for dim in shape if isinstance(dim, str) and dim != "?"}


def _align_versions(draft: Draft, guest: Draft) -> None:
    """The model that is behind is converted, since nearly every operator can go up and many cannot go down."""
    ours, theirs = versions(draft.model.opsets), versions(guest.model.opsets)
    for domain in sorted(ours.keys() & theirs.keys()):
        if ours[domain] == theirs[domain]:
            continue
        if domain not in STANDARD:
            both = f"{ours[domain]} and {theirs[domain]}"
            raise EditError(f"The models import {quoted(domain)} at versions {both}, and nothing converts that domain.")
        opsets.convert(draft, domain, max(ours[domain], theirs[domain]))
        try:
            opsets.convert(guest, domain, max(ours[domain], theirs[domain]))
        except BlockedError as error:
            draft.refuse_if([Remark(f"In the other model, {each.text}") for each in error.blockers])
    newest = max(draft.model.format_version, guest.model.format_version)
    ir_version.set_version(draft, newest)
    ir_version.set_version(guest, newest)
    draft.changes += (f"In the other model: {change}" for change in guest.changes)
    added = tuple(each for each in guest.model.opsets if canonical(each[0]) not in ours)
    draft.set_header("opsets", draft.model.opsets + added)


def _bring_in(draft: Draft, other: Model, wires: _Wires, symbols: dict[Dim, Dim], keep_outputs: bool) -> None:
    step, graph, top = draft.step, draft.model.graph, other.graph
    _bring_functions(draft, other)
    copier = Copier(draft.progress)
    copier.copies |= {top: graph} | wires
    given = set(copier.copies.values())
    nodes = [copier.node(node) for node in top.nodes]
    inputs, outputs, weights = ([*map(copier.value, each)] for each in (top.inputs, top.outputs, top.initializers))
    fresh = [each for each in copier.copies.values() if each not in given]
    for value in fresh:
        if isinstance(value, Value):
            value.declared_type = resized(value.declared_type, lambda dim: symbols.get(dim, dim))
    inputs = [value for value in inputs if value not in given]
    ports = {value: value.name for value in (*inputs, *outputs) if value not in given}
    for source in dict.fromkeys(wires.values()):
        if source in graph.outputs and not keep_outputs and source not in outputs:
            wiring.delist(step, graph, "outputs", source)
    for name in ports.values():  # callers know inputs and outputs by name, so an inner value gives way
        for value in draft.model.value_index.named(name):
            if value not in graph.inputs and value not in graph.outputs:
                names.rename(step, value, names.unique_value_name(draft.model, name, ports.values()))
    draft.name_apart([*ports, *(each for each in fresh if each not in ports)])
    wiring.add_nodes(step, graph, nodes)
    for value in inputs:
        wiring.enlist(step, graph, "inputs", value)
    for value in weights:
        constants.define_copied(step, value)
    for value in outputs:
        if value not in graph.outputs:
            wiring.enlist(step, graph, "outputs", value)
    draft.changes.append(f"Added {counted(len(nodes), 'node')} and {counted(len(weights), 'weight')}.")
    draft.changes += (f"{quoted(source.name)} now feeds {quoted(target.name)}." for target, source in wires.items())
    draft.changes += (f"{quoted(value.name)} is a new input." for value in inputs if value.tensor is None)
    draft.changes += (
        f"The other model's {quoted(name)} is now named {quoted(value.name)}."
        for value, name in ports.items()
        if value.name != name and value.tensor is None
    )


def _bring_functions(draft: Draft, other: Model) -> None:
    model = draft.model
    taken = {each.name for each in (*model.functions, *other.functions)}
    present = {each.identity for each in model.functions}
    for function in other.functions:
        if function.identity in present:
            name = names.unique(function.name, taken.__contains__)
            for call in other.callers_of(function):
                call.op_type = name
            other.rename_function(function, name)
            taken.add(name)
    copies = (Copier(draft.progress).graph(function) for function in other.functions)
    functions = tuple(each for each in copies if isinstance(each, Function))
    draft.step.do(p.SpliceFunctions(len(model.functions), (), functions))
    draft.count(len(functions), "function", "Added {}.")


def _bring_metadata(draft: Draft, other: Model) -> None:
    """Nothing of either is lost: an entry that differs from its namesake gets a number, and docs are joined."""
    notes = draft.model.notes
    entries, present = list(notes.metadata), dict(notes.metadata)
    for key, text in (*other.notes.metadata, *other.graph.notes.metadata):
        if present.get(key) != text:
            entries.append((free := names.unique(key, present.__contains__), text))
            present[free] = text
    doc = "\n\n".join(dict.fromkeys(filter(None, (notes.doc, other.notes.doc, other.graph.notes.doc))))
    draft.step.do(p.SetNotes(draft.model, draft.model.edited_notes, notes._replace(doc=doc, metadata=tuple(entries))))
    if added := len(entries) - len(notes.metadata):
        draft.changes.append(f"Took over {counted(added, 'metadata entry', 'metadata entries')}.")
