"""Converting float32 to float16. The weights are converted here, block by block, and the graph by onnxruntime."""

from collections import Counter, defaultdict

from netwright.codecs.spool import Spool
from netwright.edits import constants
from netwright.edits.stale.erasing import store
from netwright.errors import EditError
from netwright.graph import Graph, Node, Tensor, Value
from netwright.graph.types import with_dtype
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.adopting import Adoption
from netwright.jobs.onnx.float16_policy import Policy
from netwright.jobs.onnx.float16_weights import LARGEST, Halved, halve
from netwright.jobs.onnx.reading import operator_of, setting
from netwright.jobs.onnx.stand_in import StandIn, is_plain, relay_outputs
from netwright.jobs.onnx.survey import survey
from netwright.jobs.reports import Remark, operator_tally
from netwright.progress import share_of
from netwright.text import byte_size, counted, quoted

MOST_HALVED = 4 << 30
"""The bytes of one weight. Its float16 form is in memory for a moment."""


def convert_to_float16(draft: Draft, keep_io_types: bool) -> None:
    draft.title = "Convert to float16"
    if draft.model.side_graphs:
        raise EditError("The model has training information, whose updates would be lost in float16.")
    relay_outputs(draft)
    _Conversion(draft, keep_io_types).run()


class _Conversion:
    def __init__(self, draft: Draft, keep_io_types: bool) -> None:
        self._draft = draft
        self._policy = policy = Policy(draft, survey(draft, 0.2))
        self._spool = Spool()
        self._halved: dict[Value, Halved | None] = {}
        self._converted = {node: policy.float_inputs(node) for node in draft.nodes() if policy.converts(node)}
        """The nodes that are to work in float16, with the inputs that this changes."""
        self._ports: dict[Graph, bool] = {graph: policy.converts_ports(graph) for graph in draft.model.graphs()}
        """Whether a graph's inputs and outputs become float16."""
        self._ports[draft.model.graph] = not keep_io_types

    def run(self) -> None:
        draft, graph, is_float = self._draft, self._draft.model.graph, self._policy.is_float
        self._halve_weights()
        floating = [node for node in draft.nodes() if any(map(is_float, (*node.inputs, *node.outputs)))]
        half = self._replace_weights()
        draft.count(sum(node in self._converted for node in floating), "node", "Converted {}.")
        half |= self._convert_graph([node for node in floating if node not in self._converted], half)
        for value in draft.paced(half):
            if value.declared_type:
                store(draft.step, value, with_dtype(value.declared_type, "float16"))
        if ports := sum(value in half for value in (*graph.inputs, *graph.outputs)):
            draft.changes.append(f"{counted(ports, 'input or output is', 'inputs and outputs are')} now float16.")
        if left := Counter(each.op_type for each in floating if each not in self._converted and each.inputs):
            tally = operator_tally(left)
            draft.remarks.append(Remark(f"These nodes need float32 or work on sizes, and were left: {tally}."))

    def _weight(self, value: Value) -> Tensor | None:
        return self._draft.constant(value) if self._policy.is_float(value) else None

    def _halve_weights(self) -> None:
        """A node that takes a weight which cannot be float16 stays in float32."""
        draft = self._draft
        wanted: list[tuple[Node, Value, Tensor]] = []
        for node, inputs in draft.paced(self._converted.items()):
            wanted += ((node, value, tensor) for value in inputs.values() if (tensor := self._weight(value)))
            filled = node.outputs[0] if operator_of(node) == "ConstantOfShape" and node.outputs else None
            if filled and self._policy.is_float(filled) and (filler := setting(node, "value")):
                wanted.append((node, filled, filler))
        too_large = f"takes a weight of over {byte_size(MOST_HALVED)}, which is the limit."
        draft.refuse_if([draft.about(node, too_large) for node, _, tensor in wanted if tensor.nbytes > MOST_HALVED])
        tensors = {value: tensor for _, value, tensor in wanted}
        done, total = 0, sum(tensor.nbytes for tensor in tensors.values())
        for value, tensor in tensors.items():
            stage = share_of(draft.progress, done, tensor.nbytes, total, 0.2, 0.7)
            self._halved[value] = halve(tensor, self._spool, stage) if is_plain(tensor) else None
            done += tensor.nbytes
        for node, value, tensor in wanted:
            if self._halved[value] is None and node in self._converted:
                cause = f"has numbers beyond ±{LARGEST:,.0f}" if is_plain(tensor) else "is sparse"
                if node.subgraphs or draft.model.function_of(node):
                    draft.refuse_if([draft.about(node, f"cannot take float16, since {quoted(value.name)} {cause}.")])
                del self._converted[node]
                draft.remarks.append(draft.about(node, f"stays in float32, since {quoted(value.name)} {cause}."))

    def _replace_weights(self) -> set[Value]:
        """Returns those that are float16 now. One that is also needed in float32 stays, and gets a twin."""
        draft = self._draft
        uses: defaultdict[Value, list[tuple[Node, int]]] = defaultdict(list)
        for node, inputs in draft.paced(self._converted.items()):
            for at, value in inputs.items():
                uses[value].append((node, at))
        half: set[Value] = set()
        before = after = 0
        for value, places in draft.paced(uses.items()):
            tensor = self._weight(value)
            if tensor is None or (halved := self._halved[value]) is None:
                continue
            before, after = before + tensor.nbytes, after + halved.tensor.nbytes
            if halved.clamped:
                text = f"{quoted(value.name)} has numbers that stand for infinity, which became ±{LARGEST:,.0f}."
                draft.remarks.append(Remark(text, draft.originals.get(places[0][0])))
            if len(places) == len(value.uses) and all(self._ports[graph] for graph in value.returned_by):
                half.add(constants.replace(draft.step, value, halved.tensor, None))
            else:
                half.add(twin := draft.new_constant(value.graph, f"{value.name}_float16", halved.tensor))
                for node, at in reversed(places):
                    draft.set_input(node, at, twin)
        draft.count(len(half), "weight", f"Converted {{}}, from {byte_size(before)} to {byte_size(after)}.")
        return half

    def _convert_graph(self, left: list[Node], weights: set[Value]) -> set[Value]:
        """Returns the values that have become float16."""
        draft = self._draft
        ports = [(value, half) for graph, half in self._ports.items() for value in (*graph.inputs, *graph.outputs)]
        touched = [value for value, _ in ports]
        for node, inputs in draft.paced(self._converted.items()):
            touched += filter(None, (*(node.inputs[at] for at in inputs), *node.outputs))
        floats = {
            value: None
            for value in draft.paced(touched)
            if self._policy.is_float(value) and value not in weights and not (value.tensor and draft.constant(value))
        }
        kept = {value: None for value, half in ports if value in floats and (value.tensor or not half)}
        stand_in = StandIn(draft, {})
        answer, half = draft.ask(
            f"{__package__}.libraries.float16_converter:convert",
            stand_in.data,
            [str(stand_in.numbers[node]) for node in left],
            [*map(stand_in.name, floats)],
            [*map(stand_in.name, kept)],
            start=0.75,
            end=0.9,
        )
        origins = Adoption(draft, stand_in, answer).origins
        draft.count(sum(node not in origins for node in draft.nodes()), "Cast node", "Added {}.")
        return {value for value in floats if stand_in.name(value) in half}
