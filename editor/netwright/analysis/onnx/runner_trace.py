"""Runs a model a few nodes at a time, since onnxruntime would hold all of its values until the end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from onnx import FunctionProto, ModelProto, NodeProto, TypeProto, helper

from netwright.analysis.onnx import runner_model
from netwright.analysis.onnx.runner_bodies import Bodies
from netwright.analysis.onnx.runner_model import Cutter, is_constant, names_read, number_of
from netwright.analysis.onnx.runner_session import Session, feeds_of
from netwright.analysis.running.data import Data, size_of
from netwright.analysis.running.formats import Job, Port, Refusal, input_port
from netwright.codecs.onnx.types import dtype_code
from netwright.graph import dtype_of
from netwright.progress import Progress, share_of

_PIECE_NODES = 64
_PIECE_BYTES = 128 << 20


class _Known(NamedTuple):
    data: Data
    type: TypeProto


def trace(job: Job, progress: Progress) -> Iterator[tuple[Port, Data]]:
    model = runner_model.load(job)
    types = {each.name: each.type for each in model.graph.input}
    inputs = {name: _Known(data, types[name]) for name, data in feeds_of(job, model).items()}
    nodes = [model.graph.node[number] for number in job.order]
    return _Tracer(job, Bodies(model)).trace(nodes, Cutter(model), inputs, progress)


class _Tracer:
    def __init__(self, job: Job, bodies: Bodies) -> None:
        self._job = job
        self._bodies = bodies

    def trace(
        self, nodes: Sequence[NodeProto], cutter: Cutter, live: dict[str, _Known], progress: Progress
    ) -> Iterator[tuple[Port, Data]]:
        nodes = [node for node in nodes if not is_constant(node)]
        last_use = {name: step for step, node in enumerate(nodes) for name in names_read(node)}
        to_enter = {step for step, node in enumerate(nodes) if number_of(node) in self._job.within}
        step, most = 0, 1 if self._job.one_by_one else _PIECE_NODES
        largest = max((size_of(each.data) for each in live.values()), default=0)
        while step < len(nodes):
            inner_progress = share_of(progress, step, 1, len(nodes), 0, 1)
            if step in to_enter:
                to_enter.remove(step)
                yield from self._enter(nodes[step], cutter, live, inner_progress)
            stop = step + max(1, min(most, _PIECE_BYTES // max(largest, 1)))
            piece = nodes[step : next((at for at in range(step, stop) if at in to_enter), stop)]
            try:
                results = self._run(piece, cutter, live)
            except Refusal as refusal:
                if len(piece) == 1:
                    Session(self._job, cutter.idle_piece())  # refuses if no node is to blame, as for an opset too new
                    raise Refusal(str(refusal), number_of(piece[0])) from None
                most = len(piece) // 2  # close in on the node, and give all that comes before it
                continue
            step += len(piece)
            largest = max((size_of(each.data) for each in results.values()), default=0)
            live = {name: known for name, known in (live | results).items() if last_use.get(name, -1) >= step}
            for node in piece:
                yield from (
                    ((number_of(node), at), results.pop(name).data) for at, name in enumerate(node.output) if name
                )

    def _enter(
        self, node: NodeProto, cutter: Cutter, live: dict[str, _Known], progress: Progress
    ) -> Iterator[tuple[Port, Data]]:
        def known(name: str) -> _Known:
            if name in live:
                return live[name]
            copy = helper.make_node("Identity", [name], [f"{name}#read"], node.name)  # of a weight or a constant
            return self._run([copy], cutter, live)[copy.output[0]]

        if entry := self._bodies.enter(node, lambda name: known(name).data):
            body = entry.body
            if isinstance(body, FunctionProto):
                inner, formals = {}, list(body.input)
            else:
                inner, formals = dict(live), [each.name for each in body.input]
            for position, (formal, argument) in enumerate(zip(formals, entry.arguments, strict=False)):
                if not isinstance(argument, str):
                    given = _Known(argument, helper.make_tensor_type_proto(dtype_code(dtype_of(argument)), None))
                elif argument:
                    given = known(argument)
                else:
                    continue
                inner[formal] = given
                yield input_port(entry.number, position), given.data
            yield from self.trace(body.node, cutter.inside(body), inner, progress)

    def _run(self, nodes: Sequence[NodeProto], cutter: Cutter, live: Mapping[str, _Known]) -> dict[str, _Known]:
        """Inputs get shapes only if need be: a Scan may want them, but they can contradict a branch not taken."""
        piece = cutter.piece(nodes, {name: known.type for name, known in live.items()})
        feeds = {each.name: live[each.name].data for each in piece.graph.input}
        with suppress(Refusal):
            return self._results(piece, feeds)
        for each in piece.graph.input:
            if isinstance(data := feeds[each.name], np.ndarray) and each.type.HasField("tensor_type"):
                each.type.CopyFrom(helper.make_tensor_type_proto(each.type.tensor_type.elem_type, data.shape))
        return self._results(piece, feeds)

    def _results(self, piece: ModelProto, feeds: Mapping[str, Data]) -> dict[str, _Known]:
        session = Session(self._job, piece)
        return {name: _Known(data, session.types[name]) for name, data in session.run(feeds).items()}
