"""Time each feature of the Python API, and print seconds as JSON: MODEL"""

import gc
import json
import sys
import tempfile
import time
from pathlib import Path

import netwright
from netwright.analysis.groups import build_hierarchy
from netwright.analysis.problems import examine
from netwright.analysis.search import find
from netwright.paths import SAMPLE_MODEL

seconds = {}


def timed(name, act, *arguments, **options):
    gc.collect()  # or a feature would pay for the objects of the one before
    start = time.perf_counter()
    result = act(*arguments, **options)
    seconds[name] = time.perf_counter() - start
    return result


def insert_here_and_there(document):
    """After every tenth of the nodes that yield floats."""
    floating = ("Softmax", "Sigmoid", "LeakyRelu", "MatMul", "If")
    nodes = list(document.graph.nodes)
    for node in ([each for each in nodes if each.op_type in floating][1:] or nodes)[::10]:
        document.insert_node("Relu", node.outputs[0])


def rename_everything(document):
    for number, node in enumerate(document.graph.nodes):
        document.rename(node.outputs[0], f"value {number}")


def write_head(document, folder):
    """A model that can be merged onto the first output of `document`."""
    head = netwright.new("head", opset=dict(document.model.opsets)[""])
    features = head.add_input("features", "float32", document.graph.outputs[0].type.shape)
    head.add_output(head.add_node("Relu", [features]).outputs[0])
    head.save(folder / "head.onnx")
    return head.path


def browse_and_edit(path, folder):
    document = timed("open", netwright.open, path)
    timed("groups", build_hierarchy, document.model, document.graph)
    timed("search", find, document.model, "* > Add > *")
    timed("shapes and problems", examine, document.model)
    timed("insert many nodes", insert_here_and_there, document)
    timed("save a recipe", document.save_recipe, folder / "edits.json")
    timed("apply it", netwright.open(path).apply_recipe, folder / "edits.json")
    timed("rename every value", rename_everything, document)
    timed("save", document.save, folder / "saved.onnx")
    timed("diff", netwright.diff, path, document)
    timed("undo all", document.history.go_to, 0)
    timed("extract", document.extract, outputs=list(document.graph.outputs)[:1])
    timed("export the weights", document.export_weights, folder / "weights.npz")
    timed("copy and paste all", lambda: document.paste(document.copy(list(document.graph.nodes))))


def prove_and_deploy(path, folder):
    document = netwright.open(path)
    timed("run", document.run)
    output = document.graph.outputs[0]
    symbol = next(dim for dim in document.graph.inputs[0].type.shape if isinstance(dim, str))
    timed("freeze_dimensions", document.freeze_dimensions, {symbol: 1})
    timed("make_batch_dynamic", document.make_batch_dynamic)
    document.history.go_to(0)
    for job, arguments in {
        "merge": [netwright.open(write_head(document, folder)), {"features": output.name}],
        "store_shapes": [],
        "convert_opset": [21],
        "inline_functions": [],
        "simplify": [],
        "convert_to_float16": [],
    }.items():
        document.history.go_to(0)
        timed(job, getattr(document, job), *arguments)
    timed("compare", document.compare)


def main(path):
    warm = netwright.open(SAMPLE_MODEL)  # imports and the child process are the command line's cost
    examine(warm.model)
    warm.compare()
    with tempfile.TemporaryDirectory() as folder:
        browse_and_edit(path, Path(folder))
        prove_and_deploy(path, Path(folder))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1])
