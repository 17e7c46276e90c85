"""Changing the opset. Only the nodes whose operator differs there go to the converter, each distinct one once."""

from collections import Counter
from dataclasses import replace

from onnx import defs

from netwright import child, codecs, ops
from netwright.edits import constants, wiring
from netwright.edits import primitives as p
from netwright.errors import EditError
from netwright.graph import Attribute, Function, Kind, Model, Node, SparseTensor, Tensor, Value
from netwright.jobs.copying import Copier
from netwright.jobs.draft import Draft, place_of
from netwright.jobs.onnx import ir_version
from netwright.jobs.onnx.lone import SUBJECT, lone_model, stands_alone
from netwright.jobs.onnx.reading import operator_of
from netwright.jobs.onnx.survey import Survey, survey
from netwright.jobs.reports import Remark, operator_tally
from netwright.ops import OperatorSpec
from netwright.ops.onnx import find
from netwright.ops.onnx.domains import canonical, versions
from netwright.ops.onnx.editing import constant_attribute
from netwright.progress import ignore_progress
from netwright.text import printable, shorten

OLDEST = 7
"""onnxruntime, which judges each conversion, runs nothing older."""

_MOST_SHOWN = 64  # elements of a constant input; axes, pads and scales become attributes in older opsets
_REDEFINED = {"GroupNormalization"}
"""Operators that changed their meaning and kept their signature."""


def convert_opset(draft: Draft, version: int) -> None:
    if type(version) is not int or not OLDEST <= version <= defs.onnx_opset_version():
        raise EditError(f"The opset is a whole number from {OLDEST} to {defs.onnx_opset_version()}, not {version!a}.")
    draft.title = f"Convert to opset {version}"
    convert(draft, "", version)


def convert(draft: Draft, domain: str, version: int) -> None:
    """Bring the model and its functions to a version of one of ONNX's own domains."""
    model = draft.model
    owners: list[Model | Function] = [model, *model.functions]
    behind = [each for each in owners if versions(each.opsets).get(domain, version) != version]
    if not behind:
        return
    old = versions(model.opsets).get(domain, version)
    converter = _Converter(draft, domain, version, survey(draft, 0.5))
    draft.refuse_if([blocker for node in draft.nodes() if (blocker := converter.convert(node))])
    draft.drop_idle(converter.released)
    for owner in behind:
        opsets = tuple((name, version if canonical(name) == domain else at) for name, at in owner.opsets)
        draft.step.do(p.SetHeader(owner, "opsets", owner.opsets, opsets))
    if old != version:
        draft.changes.append(f"The opset{domain and ' of ' + domain} went from {old} to {version}.")
    draft.count(len(behind) - (old != version), "function", "Brought {} to that opset.")
    tally = operator_tally(converter.rewritten)
    draft.count(converter.rewritten.total(), "node", f"Rewrote {{}}: {tally}.")
    if version > old:
        ir_version.set_version(draft, max(model.format_version, ir_version.needed_by_opsets(model)))


class _Converter:
    def __init__(self, draft: Draft, domain: str, version: int, found: Survey) -> None:
        self._draft = draft
        self._domain = domain
        self._version = version
        self._found = found
        self._answers: dict[bytes, Model | str] = {}
        self.rewritten: Counter[str] = Counter()
        self.released: list[Value | None] = []

    def convert(self, node: Node) -> Remark | None:
        """Returns what blocks it, if anything does."""
        draft = self._draft
        opsets = draft.model.opsets_of(node.graph)
        old = find(node.domain, node.op_type, opsets) if canonical(node.domain) == self._domain else None
        new = find(node.domain, node.op_type, ((self._domain, self._version),))
        if old is None or (new and new.since_version == old.since_version):
            return None
        known = [defs.has(node.op_type, each, self._domain) for each in (old.since_version, self._version)]
        if new is None or known == [True, False]:  # onnxruntime had some operators before the standard did
            return draft.about(node, f"does not exist at opset {self._version}.")
        if operator_of(node) == "Constant":
            tensor = ops.constant_of(draft.model, node.outputs[0]) if node.outputs and node.outputs[0] else None
            if tensor and any(each.name not in new.attributes for each in node.attributes):
                draft.set_attributes(node, [constant_attribute(node, tensor)])
                self.rewritten[node.op_type] += 1
            return None
        alike = _signature(old) == _signature(new) and node.op_type not in _REDEFINED
        if not stands_alone(node):
            advice = "" if node.subgraphs else "; inline the functions first"
            return None if alike else draft.about(node, f"differs at opset {self._version}{advice}.")
        answer = self._ask(node, versions(opsets), alike)
        if isinstance(answer, str):
            return draft.about(node, f"cannot be converted: {shorten(printable(answer), 300)}.")
        self._rewrite(node, answer)
        return None

    def _ask(self, node: Node, opsets: dict[str, int], alike: bool) -> Model | str:
        data: dict[Value, Tensor] = {}
        for value in filter(None, node.inputs):
            tensor = self._draft.constant(value)
            if tensor is None or tensor.size > _MOST_SHOWN or isinstance(tensor, SparseTensor):
                continue
            if not alike or tensor.dtype.startswith("int"):  # other numbers would only make more nodes distinct
                data[value] = tensor
        question = lone_model(node, opsets, self._found.types, data)
        if question not in self._answers:
            job = f"{__package__}.libraries.version_converter:convert"
            try:
                result, obstacle = child.call(
                    job, question, self._domain, self._version, alike, progress=self._draft.progress
                )
            except child.ChildError:
                result, obstacle = b"", "trying it crashes ONNX's converter or onnxruntime"
            self._answers[question] = obstacle or codecs.read(result, ignore_progress)[0]
        return self._answers[question]

    def _rewrite(self, node: Node, answer: Model) -> None:
        """The node stays the one that does the work, with any others that the answer has around it."""
        draft, step, graph = self._draft, self._draft.step, answer.graph
        copier = Copier(draft.progress)
        copier.copies[graph] = node.graph
        ports = {
            f"{side}{at}": value
            for side, values in (("i", node.inputs), ("o", node.outputs))
            for at, value in enumerate(values)
        }
        copier.copies |= {value: ports[value.name] for value in graph.values() if value.name in ports}
        given = set(copier.copies.values())
        nodes = [copier.node(each) for each in graph.nodes]
        subject = max(nodes, key=lambda each: (each.op_type == node.op_type, each.name == SUBJECT, bool(each.inputs)))
        attributes = _keeping(node.attributes, subject.attributes)
        was = node.op_type, node.inputs, node.outputs, node.attributes
        if len(nodes) == 1 and was == (subject.op_type, subject.inputs, subject.outputs, attributes):
            return
        self.rewritten[node.op_type] += 1
        self.released += node.inputs
        fresh = [each for each in copier.copies.values() if each not in given and each is not subject]
        for each in fresh:
            each.name = each.op_type if isinstance(each, Node) else "value"
            if isinstance(each, Value):
                each.declared_type = None
        draft.name_apart(fresh, f"{node.name or next(filter(None, node.outputs)).name}_")
        step.do(p.SetOperator(node, p.Operator.of(node), p.Operator(subject.op_type, node.domain)))
        draft.set_attributes(node, attributes)
        wiring.set_inputs(step, node, subject.inputs)
        wiring.set_outputs(step, node, subject.outputs)
        at = nodes.index(subject)
        wiring.add_nodes(step, node.graph, nodes[:at], place_of(node))
        wiring.add_nodes(step, node.graph, nodes[at + 1 :], place_of(node) + 1)
        for value in fresh:
            if isinstance(value, Value) and value.tensor:
                constants.define_copied(step, value)


def _signature(spec: OperatorSpec) -> object:
    attributes = {name: (each.kind, each.default, each.required) for name, each in spec.attributes.items()}
    return [each.name for each in spec.inputs], len(spec.outputs), attributes


def _keeping(old: tuple[Attribute, ...], new: tuple[Attribute, ...]) -> tuple[Attribute, ...]:
    """`new`, with the attributes that have not changed as they were and where they were."""
    wanted = {each.name: each for each in new}
    kept = []
    for attribute in old:
        if other := wanted.pop(attribute.name, None):
            same = other == attribute or other.kind is attribute.kind is Kind.TENSOR
            kept.append(attribute if same else replace(other, source=attribute.source))
    return (*kept, *wanted.values())
