"""ONNX's inliner, made to say which calls each node came through."""

from collections.abc import Iterator

from onnx import ModelProto, NodeProto, inliner

from netwright.codecs.onnx.bodies import Body, inner_first, subgraphs
from netwright.jobs.onnx.protos import replace_nodes
from netwright.progress import Progress

_MARK = "netwright.mark"


def inline(data: bytes, progress: Progress) -> bytes:
    """`data` is a stand-in. In the answer, a node's doc string has the numbers of those calls before its own."""
    model = ModelProto.FromString(data)
    functions = {(each.domain, each.name, each.overload) for each in model.functions}
    for function in model.functions:
        del function.opset_import[:]  # it skips one whose versions differ, even if its operators do not
    for body in inner_first(model):
        replace_nodes(body, _marked(body, functions))
    progress(0.5)
    model = inliner.inline_local_functions(model)
    _unmark(model.graph, [])
    return model.SerializeToString()


def _marked(body: Body, functions: set[tuple[str, str, str]]) -> Iterator[NodeProto]:
    for node in body.node:
        if (node.domain, node.op_type, node.overload) in functions:
            yield NodeProto(domain=_MARK, op_type="Enter", doc_string=node.doc_string)
            yield node
            yield NodeProto(domain=_MARK, op_type="Leave")
        else:
            yield node


def _unmark(body: Body, calls: list[str]) -> None:
    for node in body.node:
        if node.domain != _MARK:
            node.doc_string = " ".join((*calls, node.doc_string))
            for graph in subgraphs(node):
                _unmark(graph, calls)
        elif node.op_type == "Enter":
            calls.append(node.doc_string)
        else:
            calls.pop()
    replace_nodes(body, (node for node in body.node if node.domain != _MARK))
