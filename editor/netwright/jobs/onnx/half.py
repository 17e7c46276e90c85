"""Converting float32 to float16, with a Cast wherever one meets the other."""

from collections import Counter
from dataclasses import replace

import numpy as np
from onnx import TensorProto

from netwright.codecs.spool import Spool
from netwright.edits import constants, wiring
from netwright.edits import primitives as p
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import ArrayTensor, Attribute, Function, Graph, Kind, Node, SparseTensor, Tensor, Value
from netwright.graph.types import with_dtype
from netwright.jobs.draft import Draft, place_of
from netwright.jobs.onnx.half_policy import Choice, Policy
from netwright.jobs.onnx.half_weights import LARGEST, Halved, halve
from netwright.jobs.onnx.survey import operator_of, setting, survey
from netwright.jobs.reports import Remark, operator_tally
from netwright.progress import ignore_progress, portion
from netwright.text import byte_size, counted, quoted

MOST_HALVED = 4 << 30
"""The bytes of one weight. Its float16 form is in memory for a moment."""

_DTYPES = {True: "float16", False: "float32"}
_CODES = {True: TensorProto.FLOAT16, False: TensorProto.FLOAT}


def convert_to_float16(draft: Draft, keep_io_types: bool) -> None:
    draft.title = "Convert to float16"
    if draft.model.side_graphs:
        raise EditError("The model has training information, whose updates would be lost in float16.")
    _Conversion(draft, keep_io_types).run()


class _Conversion:
    def __init__(self, draft: Draft, keep_io_types: bool) -> None:
        self._draft = draft
        self._keep_io_types = keep_io_types
        self._found = survey(draft, 0.3)
        self._policy = Policy(draft, self._found)
        self._spool = Spool()
        self._halved: dict[Tensor, Halved | None] = {}
        self._half: set[Value] = set()
        self._others: dict[Value, Value] = {}
        """For a value, the same in the other precision."""
        self._casts = 0

    def run(self) -> None:
        draft, policy = self._draft, self._policy
        graphs = list(draft.model.graphs())
        choices = {node: self._choose(node) for node in draft.nodes()}
        self._halve_weights(choices)
        ports = {graph: self._halves_ports(graph) for graph in graphs}
        for graph in graphs:
            self._half.update(
                each for each in graph.inputs if ports[graph] and policy.is_float(each) and not each.tensor
            )
        for node, choice in choices.items():
            self._half.update(value for at, value in enumerate(node.outputs) if value and at in choice.outputs)
        self._convert_constants(choices, ports)
        for graph in graphs:
            for output in dict.fromkeys(graph.outputs):
                if policy.is_float(output) and (output in self._half) != ports[graph]:
                    self._convert_output(graph, output, ports[graph])
        for node, choice in choices.items():
            draft.progress(0)
            for at, value in enumerate(node.inputs):
                if value and self._is_float(value) and (value in self._half) != (at in choice.inputs):
                    draft.set_input(node, at, self._other(value))
        for value in self._half:
            if value.declared_type:
                store(draft.step, value, with_dtype(value.declared_type, "float16"))
        self._report(choices)

    def _choose(self, node: Node) -> Choice:
        """Where an attribute decides the type of the output, this changes it."""
        choice, name = self._policy.choose(node), operator_of(node)
        if name == "Cast" and choice.outputs:
            self._set(node, Attribute("to", Kind.INT, _CODES[True]))
        elif name == "ConstantOfShape" and choice.outputs:
            filler = setting(node, "value", ArrayTensor(np.zeros(1, np.float32)))
            halved = filler and halve(filler, self._spool, ignore_progress)
            if halved is None:
                return Choice()
            self._set(node, Attribute("value", Kind.TENSOR, halved.tensor))
        return choice

    def _set(self, node: Node, new: Attribute) -> None:
        old = node.attribute(new.name)
        changed = (replace(new, source=each.source) if each is old else each for each in node.attributes)
        self._draft.set_attributes(node, changed if old else (*node.attributes, new))

    def _is_float(self, value: Value) -> bool:
        return self._policy.is_float(value) or value in self._others

    def _halves_ports(self, graph: Graph) -> bool:
        if graph is self._draft.model.graph:
            return not self._keep_io_types
        return isinstance(graph, Function) or self._policy.halves_ports(graph)

    def _weight(self, value: Value | None) -> Tensor | None:
        tensor = self._draft.constant(value) if self._policy.is_float(value) else None
        return None if isinstance(tensor, SparseTensor) else tensor

    def _halve_weights(self, choices: dict[Node, Choice]) -> None:
        """A node that takes a weight beyond the range of float16 stays in float32."""
        draft = self._draft
        wanted = [
            (node, value, tensor)
            for node, choice in choices.items()
            for at, value in enumerate(node.inputs)
            if value and at in choice.inputs and (tensor := self._weight(value))
        ]
        sizes = {tensor: tensor.nbytes for _, _, tensor in wanted}
        too_large = f"takes a weight of over {byte_size(MOST_HALVED)}, which is the limit."
        draft.refuse_if([draft.about(node, too_large) for node, _, tensor in wanted if sizes[tensor] > MOST_HALVED])
        done, total = 0, max(sum(sizes.values()), 1)
        for tensor, size in sizes.items():
            stage = portion(portion(draft.progress, 0.3, 0.95), done / total, (done + size) / total)
            self._halved[tensor] = halve(tensor, self._spool, stage)
            done += size
        for node, value, tensor in wanted:
            if self._halved[tensor] is None:
                reason = f"{quoted(value.name)} has numbers beyond ±{LARGEST:,.0f}"
                if node.subgraphs or draft.model.function_of(node):
                    draft.refuse_if([draft.about(node, f"cannot take float16, since {reason}.")])
                choices[node] = Choice()
                draft.remarks.append(draft.about(node, f"stays in float32, since {reason}."))

    def _convert_constants(self, choices: dict[Node, Choice], ports: dict[Graph, bool]) -> None:
        """One that is also needed in float32 stays, and gets a twin."""
        draft = self._draft
        needs: dict[Value, set[bool]] = {}
        for node, choice in choices.items():
            for at, value in enumerate(node.inputs):
                if value and self._weight(value):
                    needs.setdefault(value, set()).add(at in choice.inputs)
        before = after = count = 0
        for value, precisions in needs.items():
            draft.progress(0)
            tensor = self._weight(value)
            if tensor is None or True not in precisions:
                continue
            halved = self._halved.get(tensor) or halve(tensor, self._spool, portion(draft.progress, 0, 0))
            assert halved is not None
            if False in precisions or not all(ports[graph] for graph in value.returned_by):
                self._others[value] = draft.new_constant(value.graph, f"{value.name}_float16", halved.tensor)
            else:
                constants.replace(draft.step, value, halved.tensor, None)
                self._half.add(value)
            count, before, after = count + 1, before + tensor.nbytes, after + halved.tensor.nbytes
            if halved.clamped:
                text = f"{quoted(value.name)} has numbers that stand for infinity, which became ±{LARGEST:,.0f}."
                draft.remarks.append(Remark(text, draft.originals.get(value.uses[0])))
        draft.count(count, "weight", f"Converted {{}}, from {byte_size(before)} to {byte_size(after)}.")

    def _convert_output(self, graph: Graph, value: Value, half: bool) -> None:
        """An output keeps its name and notes, so its node gives a new value, of which the output is the Cast."""
        draft, producer = self._draft, value.producer
        if producer is None or value.graph is not graph:
            if graph is draft.model.graph:
                draft.remarks.append(Remark(f"The output {quoted(value.name)} is not computed, and keeps its type."))
                return
            copy = self._cast(value, draft.new_value(graph, value.name), half, len(graph.nodes))
            copy.declared_type = value.type and with_dtype(value.type, _DTYPES[half])
            for at in [at for at, each in enumerate(graph.outputs) if each is value]:
                draft.step.do(p.SpliceValues(graph, "outputs", at, (value,), (copy,)))
            return
        inner = draft.new_value(graph, f"{value.name}_{_DTYPES[not half]}")
        wiring.set_outputs(draft.step, producer, (inner if each is value else each for each in producer.outputs))
        self._cast(inner, value, half, place_of(producer) + 1)
        self._half.discard(value)
        self._half.add(value if half else inner)
        self._others[value] = inner

    def _other(self, value: Value) -> Value:
        if value not in self._others:
            half = value not in self._half
            position = place_of(value.producer) + 1 if value.producer else 0
            result = self._draft.new_value(value.graph, f"{value.name}_{_DTYPES[half]}")
            self._others[value] = self._cast(value, result, half, position)
        return self._others[value]

    def _cast(self, source: Value, result: Value, half: bool, position: int) -> Value:
        self._casts += 1
        return self._draft.new_node("Cast", [source], result, position, Attribute("to", Kind.INT, _CODES[half]))

    def _report(self, choices: dict[Node, Choice]) -> None:
        draft, graph = self._draft, self._draft.model.graph
        draft.count(sum(any(choice) for choice in choices.values()), "node", "Converted {}.")
        draft.count(self._casts, "Cast node", "Added {}.")
        if ports := [quoted(value.name) for value in (*graph.inputs, *graph.outputs) if value in self._half]:
            draft.changes.append(f"{counted(len(ports), 'input or output is', 'inputs and outputs are')} now float16.")
        left = Counter(
            node.op_type
            for node, choice in choices.items()
            if not any(choice) and any(map(self._policy.is_float, node.outputs)) and operator_of(node) != "Constant"
        )
        if left:
            tally = operator_tally(left)
            draft.remarks.append(Remark(f"These nodes need float32 or work on sizes, and were left: {tally}."))
