"""Changing the IR version: the version of the file format, as against that of the operators."""

from collections.abc import Iterator

from onnx import IR_VERSION, helper

from netwright.edits import wiring
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import Attribute, Kind, Model, OptionalType, SequenceType, SparseTensor, Tensor, Type
from netwright.graph.types import element_type
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.survey import survey
from netwright.jobs.reports import Remark
from netwright.ops.onnx.domains import STANDARD, canonical
from netwright.text import quoted

OLDEST = 3
_DTYPES_SINCE = {
    "bfloat16": 4,
    **{f"float8_{form}": 9 for form in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")},
    **{"int4": 10, "uint4": 10, "float4_e2m1fn": 11, "float8_e8m0fnu": 12, "int2": 13, "uint2": 13},
    **{"float6_e2m3fn": 14, "float6_e3m2fn": 14},
}
_Need = tuple[int, str]
"""The first IR version that has something, and what that is."""


def convert_ir_version(draft: Draft, version: int) -> None:
    if type(version) is not int or not OLDEST <= version <= IR_VERSION:
        raise EditError(f"The IR version is a whole number from {OLDEST} to {IR_VERSION}, not {version!a}.")
    draft.title = f"Convert to IR version {version}"
    if version < draft.model.format_version:
        draft.refuse_if(list(_blockers(draft, version)))
    set_version(draft, version)
    if version < (usual := needed_by_opsets(draft.model)):
        draft.remarks.append(Remark(f"The model's opset came out with IR version {usual}, so older runtimes lack it."))


def needed_by_opsets(model: Model) -> int:
    imports = [
        helper.make_opsetid(canonical(domain), at) for domain, at in model.opsets if canonical(domain) in STANDARD
    ]
    return helper.find_min_ir_version_for(imports, ignore_unknown=True)


def set_version(draft: Draft, version: int) -> None:
    """Below 4 every weight is listed as an input. From 4 on, that would let callers replace it."""
    old, graph, step = draft.model.format_version, draft.model.graph, draft.step
    if version == old:
        return
    draft.set_header("format_version", version)
    draft.changes.append(f"The IR version went from {old} to {version}.")
    if old < 4 <= version:
        listed = [value for value in graph.initializers if value in graph.inputs]
        for value in listed:
            wiring.delist(step, graph, "inputs", value)
        draft.count(len(listed), "weight", "Took {} off the inputs, where only older versions list them.")
    elif version < 4 <= old:
        unlisted = [value for value in graph.initializers if value not in graph.inputs]
        for value in unlisted:
            store(step, value, value.type)
            wiring.enlist(step, graph, "inputs", value)
        draft.count(len(unlisted), "weight", "Listed {} among the inputs, as this version demands.")


def _blockers(draft: Draft, version: int) -> Iterator[Remark]:
    model, types = draft.model, survey(draft, 1).types

    def late(needs: list[_Need]) -> list[str]:
        return [f"{what}, which needs IR version {since}." for since, what in dict.fromkeys(needs) if since > version]

    for node in draft.nodes():
        needs = [need for value in node.outputs if value for need in _of_type(types.get(value) or value.type)]
        needs += (need for attribute in node.attributes for need in _of_attribute(attribute))
        needs += [(10, "an overload")] if node.overload else []
        yield from (draft.about(node, f"has {each}") for each in late(needs))
    for graph in model.graphs():
        for value in dict.fromkeys((*graph.inputs, *graph.initializers)):
            needs = _of_type(value.type) + _of_tensor(value.tensor)
            needs += [(4, "its place in a subgraph")] if value.tensor and graph.owner else []
            yield from (Remark(f"{quoted(value.name)} has {each}") for each in late(needs))
    for function in model.functions:
        needs = [(8, "a local function"), *[(9, "a function with default attributes")] * bool(function.defaults)]
        yield from (Remark(f"{quoted(function.name)} is {each}") for each in late(needs))
    yield from (Remark(f"The model has {each}") for each in late([(7, "training information")]) if model.side_graphs)


def _of_type(type: Type | None) -> list[_Need]:
    dtype = element_type(type) or ""
    needs = [(_DTYPES_SINCE.get(dtype, 0), f"the element type {dtype}")]
    while isinstance(type, OptionalType | SequenceType):
        needs += [(8, "an optional type")] if isinstance(type, OptionalType) else []
        type = type.element
    return needs


def _of_tensor(tensor: Tensor | None) -> list[_Need]:
    return [(6, "a sparse tensor")] if isinstance(tensor, SparseTensor) else []


def _of_attribute(attribute: Attribute) -> list[_Need]:
    if attribute.kind.item is Kind.TYPE:
        return [(8, "a type as an attribute")]
    tensors = [each for each in attribute.items if isinstance(each, Tensor)]
    return [need for each in tensors for need in _of_tensor(each) + _of_type(each.type)]
