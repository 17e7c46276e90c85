"""Time each feature of the Python API on a decoder, and print seconds as JSON: MODEL"""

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


def timed(name, act, *arguments):
    start = time.perf_counter()
    result = act(*arguments)
    seconds[name] = time.perf_counter() - start
    return result


def insert_everywhere(document):
    for node in [each for each in document.graph.nodes if each.op_type == "Softmax"]:
        document.insert_node("Relu", node.outputs[0])


def main(path, folder):
    warm = netwright.open(SAMPLE_MODEL)  # imports and the child process are the command line's cost
    examine(warm.model)
    warm.compare()
    document = timed("open", netwright.open, path)
    timed("groups", build_hierarchy, document.model, document.graph)
    timed("search", find, document.model, "MatMul > Mul > Add > Softmax")
    timed("shapes and problems", examine, document.model)
    timed("an insertion in every layer", insert_everywhere, document)
    timed("save a recipe", document.save_recipe, folder / "edits.json")
    timed("apply it", netwright.open(path).apply_recipe, folder / "edits.json")
    timed("save", document.save, folder / "saved.onnx")
    timed("diff", netwright.diff, path, document)
    timed("undo all", document.history.go_to, 0)
    timed("extract", lambda: document.extract(outputs=document.graph.outputs[:1]))
    timed("export the weights", document.export_weights, folder / "weights.npz")
    for job, arguments in {
        "freeze_dimensions": [{"batch": 1}],
        "make_batch_dynamic": [],
        "store_shapes": [],
        "convert_opset": [21],
        "simplify": [],
        "convert_to_float16": [],
    }.items():
        timed(job, getattr(document, job), *arguments)
    print(json.dumps(seconds))


with tempfile.TemporaryDirectory() as scratch:
    main(sys.argv[1], Path(scratch))
