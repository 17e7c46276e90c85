"""Asks onnxruntime what it would refuse, and what its own operators give.

It stops at a model's first fault and wants all the weights. So it is shown each distinct node as a model of its own,
with the weights as inputs.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from onnx import IR_VERSION, GraphProto, ModelProto, TensorProto, defs, helper

from netwright.analysis.onnx.call import Call, Conflict
from netwright.analysis.onnx.facts import shape_of
from netwright.analysis.onnx.snapshot import OMITTED, Imports, Skeleton
from netwright.analysis.onnx.wording import listed, tidy, type_mismatch
from netwright.analysis.shapes.types import reshaped, shapeless
from netwright.codecs.onnx.types import dtype_name
from netwright.graph import TensorType, Type
from netwright.ops.onnx import domains, find
from netwright.ops.onnx.runtime import onnxruntime
from netwright.progress import Progress

_RUNTIME = f"onnxruntime {onnxruntime.__version__}"
_PREAMBLE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |Exception during initialization: |This is an invalid model\. "
    r"|Node \(\w*\) Op \(\w+\) |\[\w+Error\] |In Node, \(.*?\) -> \(.*?\) , Error "
    r"|\S+\.(cc|h):\d+ .*? was false\. (?=\S)|\S+\.(cc|h):\d+ .*?[)>\]]( const)? (?=[A-Z]\w* )",
    re.DOTALL,
)
"""What surrounds the reason: status codes, the node's description, and the place in onnxruntime's source."""


def refusals(skeleton: Skeleton, calls: list[tuple[int, Call]], progress: Progress) -> Iterator[Conflict]:
    yield from (Conflict(OMITTED, message) for message in _version_refusals(skeleton))
    verdicts: dict[Call, str] = {}
    accepted: set[object] = set()
    for index, (node, call) in enumerate(calls):
        if call not in verdicts:
            progress(index / len(calls))
            kind = _kind(call)
            verdicts[call] = _refusal(call) if kind not in accepted and _can_ask(call) else ""
            if not verdicts[call]:
                accepted.add(kind)
        if verdicts[call]:
            yield Conflict(node, verdicts[call])


def _kind(call: Call) -> object:
    """What nodes that get the same answer share. ONNX's inference has seen to the sizes of its own operators."""
    if call.schema is None:
        return call
    ranks = tuple(fact and reshaped(fact.type, lambda shape: (None,) * len(shape)) for fact in call.inputs)
    return call.operation, call.imports, call.outputs, ranks


def _version_refusals(skeleton: Skeleton) -> Iterator[str]:
    if skeleton.ir_version > _latest_ir():
        yield f"{_RUNTIME} reads IR versions up to {_latest_ir()}, and the model has {skeleton.ir_version}."
    imports = set(skeleton.imports).union(*(each.imports for each in skeleton.functions.values()))
    for domain, version in sorted(imports):
        if domain in domains.STANDARD and version > (latest := _latest_opset(domain)):
            yield f"{_RUNTIME} runs {domain or 'ai.onnx'} up to opset {latest}, and the model imports {version}."


@cache
def _latest_ir() -> int:
    return next(version for version in range(IR_VERSION + 4, 0, -1) if not _load(_trivial((), version)))


@cache
def _latest_opset(domain: str) -> int:
    versions = range(defs.C.schema_version_map()[domain][1] + 4, 0, -1)
    return next((each for each in versions if not _load(_trivial(((domain, each),), _latest_ir()))), 0)


def _can_ask(call: Call) -> bool:
    """Whether an answer would be about this node, and not about what we lack of it or about its opset."""
    domain = call.operation.domain
    spec = find(domain, call.operation.name, call.imports)
    if spec is None or not call.typed or any(each.reference or not each.whole for _, each in call.operation.settings):
        return False
    return domain not in domains.STANDARD or spec.since_version <= _latest_opset(domain)


def loads(call: Call) -> bool:
    return _can_ask(call) and not _load(_alone(call))


def output_types(call: Call) -> list[Type | None]:
    try:
        found = {each.name: each for each in _session(_alone(call)).get_outputs()} if _can_ask(call) else {}
    except Exception:
        found = {}
    given = {size for fact in call.inputs for size in shape_of(fact) or ()}
    types: list[Type | None] = [None] * len(call.outputs)
    for name, output in found.items():
        if match := re.fullmatch(r"tensor\((\w+)\)", output.type):
            shape = tuple(size if isinstance(size, int) or size in given else None for size in output.shape)
            # It says the same of a scalar as of an unknown rank.
            types[int(name[1:])] = TensorType(dtype_name(TensorProto.DataType.Value(match[1].upper())), shape or None)
    return types


def _refusal(call: Call) -> str:
    reason = _load(_alone(call))
    if not reason:
        return ""
    name = call.operation.name
    if re.search("find an implementation|find kernel|not a registered function", reason):
        types = list(dict.fromkeys(str(shapeless(fact.type)) for fact in call.given().values()))
        taking = f" on {listed(types)}" if types else ""
        return f"{_RUNTIME} has no CPU kernel for {name}{taking} at opset {call.version}."
    return type_mismatch(call) or f"{_RUNTIME} refuses this {name}: {tidy(_PREAMBLE.sub('', reason))}."


def _alone(call: Call) -> ModelProto:
    imports = {"": dict(call.imports).get("", _latest_opset("")), call.operation.domain: call.version}
    usable = {each: min(at, _latest_opset(each)) if each in domains.STANDARD else at for each, at in imports.items()}
    return _model(call.graph(), tuple(usable.items()), _latest_ir())


def _trivial(imports: Imports, ir_version: int) -> ModelProto:
    x, y = (helper.make_tensor_value_info(name, 1, [1]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "g", [x], [y])
    return _model(graph, tuple(({"": 13} | dict(imports)).items()), ir_version)


def _model(graph: GraphProto, imports: Imports, ir_version: int) -> ModelProto:
    return ModelProto(graph=graph, opset_import=[helper.make_opsetid(*each) for each in imports], ir_version=ir_version)


@cache
def _options() -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return options


def _session(model: ModelProto) -> Any:
    """Raises anything, since onnxruntime's errors have no common base."""
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model.SerializeToString(), _options(), providers, enable_fallback=False)


def _load(model: ModelProto) -> str:
    """Why onnxruntime cannot load `model`, or "" if it can."""
    try:
        _session(model)
    except Exception as error:
        return str(error)
    return ""
