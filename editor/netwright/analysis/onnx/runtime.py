"""Asks onnxruntime what it would refuse, and what its own operators give.

It stops at a model's first fault and wants all the weights. So it is shown each distinct node as a model of its own,
with the weights as inputs.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import cast

from onnx import IR_VERSION, GraphProto, ModelProto, TensorProto, defs, helper

from netwright import child
from netwright.analysis.onnx.call import Call, Conflict
from netwright.analysis.onnx.facts import shape_of
from netwright.analysis.onnx.loading import RUNTIME, Loading, load
from netwright.analysis.onnx.snapshot import OMITTED, Skeleton
from netwright.analysis.onnx.wording import listed, tidy, type_mismatch
from netwright.analysis.shapes.types import reshaped, resized, shapeless
from netwright.graph import Type
from netwright.ops.onnx import domains
from netwright.progress import Progress

_AHEAD = 4
"""How many versions onnxruntime may be ahead of the installed onnx."""


def refusals(skeleton: Skeleton, calls: list[tuple[int, Call]], progress: Progress) -> Iterator[Conflict]:
    yield from (Conflict(OMITTED, message) for message in _version_refusals(skeleton))
    verdicts: dict[Call, Conflict | None] = {}
    accepted: set[object] = set()
    for index, (node, call) in enumerate(calls):
        if call not in verdicts:
            progress(index / len(calls))
            kind = _kind(call)
            verdicts[call] = _refusal(node, call) if kind not in accepted and _can_ask(call) else None
            if verdicts[call] is None:
                accepted.add(kind)
        if verdict := verdicts[call]:
            yield verdict._replace(node=node)


def loads(call: Call) -> bool:
    return _can_ask(call) and not _ask(call).refusal


def output_types(call: Call) -> list[Type | None]:
    found = _ask(call).outputs if _can_ask(call) else {}
    given = {size for fact in call.inputs for size in shape_of(fact) or ()}
    types = (found.get(f"o{index}") for index in range(len(call.outputs)))
    return [resized(each, lambda size: size if isinstance(size, int) or size in given else None) for each in types]


def _kind(call: Call) -> object:
    """What nodes that get the same answer share. ONNX's inference has seen to the sizes of its own operators."""
    if call.schema is None:
        return call
    ranks = tuple(fact and reshaped(fact.type, lambda shape: (None,) * len(shape)) for fact in call.inputs)
    return call.operation, call.imports, call.outputs, ranks


def _can_ask(call: Call) -> bool:
    """Whether an answer would be about this node, and not about what we lack of it or about its opset."""
    if call.spec is None or not call.typed or not all(each.whole for _, each in call.operation.settings):
        return False
    domain = call.operation.domain
    return domain not in domains.STANDARD or call.spec.since_version <= _latest_opset(domain)


def _refusal(node: int, call: Call) -> Conflict | None:
    reason, name = _ask(call).refusal, call.operation.name
    if not reason or "type inference failed" in reason:  # it wants the outputs' types stored, as the model may do
        return None
    if re.search("find an implementation|find kernel|not a registered function", reason):
        types = list(dict.fromkeys(str(shapeless(fact.type)) for fact in call.given().values()))
        message = f"{RUNTIME} has no CPU kernel for {name}{' on ' + listed(types) if types else ''}"
        if call.schema is None:  # many of its own operators are made for GPUs alone
            return Conflict(node, f"{message}; the model needs another execution provider.", certain=False)
        return Conflict(node, f"{message} at opset {call.version}.")
    return Conflict(node, type_mismatch(call) or f"{RUNTIME} refuses this {name}: {tidy(reason)}.")


def _ask(call: Call) -> Loading:
    imports = {"": dict(call.imports).get("", _latest_opset("")), call.operation.domain: call.version}
    usable = {each: min(at, _latest_opset(each)) if each in domains.STANDARD else at for each, at in imports.items()}
    model = _model(call.graph(), usable, _latest_ir())
    return load(model) if call.schema else _load_apart(model)


@lru_cache(maxsize=1024)
def _load_apart(model: bytes) -> Loading:
    """Some of its own operators abort on odd nodes. In a further process, that costs only the one node."""
    try:
        return cast(Loading, child.call(f"{load.__module__}:{load.__name__}", model, patience=20))
    except child.ChildError:
        return Loading("loading it crashes the process", {})


def _version_refusals(skeleton: Skeleton) -> Iterator[str]:
    if skeleton.ir_version > _latest_ir():
        yield f"{RUNTIME} reads IR versions up to {_latest_ir()}, and the model has {skeleton.ir_version}."
    imports = set(skeleton.imports).union(*(each.imports for each in skeleton.functions.values()))
    for domain, version in sorted(imports):
        if domain in domains.STANDARD and version > (latest := _latest_opset(domain)):
            yield f"{RUNTIME} runs {domain or 'ai.onnx'} up to opset {latest}, and the model imports {version}."


@cache
def _latest_ir() -> int:
    return next(version for version in range(IR_VERSION + _AHEAD, 0, -1) if _takes({}, version))


@cache
def _latest_opset(domain: str) -> int:
    versions = range(defs.C.schema_version_map()[domain][1] + _AHEAD, 0, -1)
    return next((version for version in versions if _takes({domain: version}, _latest_ir())), 0)


def _takes(imports: dict[str, int], ir_version: int) -> bool:
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "g", [x], [y])
    return not load(_model(graph, {"": 13} | imports, ir_version)).refusal


def _model(graph: GraphProto, imports: dict[str, int], ir_version: int) -> bytes:
    opsets = [helper.make_opsetid(*each) for each in imports.items()]
    return ModelProto(graph=graph, opset_import=opsets, ir_version=ir_version).SerializeToString()
