"""Small models from text, and the checks that every job must pass."""

import numpy as np
import onnx
import onnx.parser
from onnx import numpy_helper

import netwright
from tests.models import run


def parsed(text, opset=18, ir=10, weights=None, imports=""):
    """`text` is a graph, and then any functions. Every node gets a name and a note."""
    model = onnx.parser.parse_model(f'<ir_version: {ir}, opset_import: ["" : {opset}{imports}]> {text}')
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in (weights or {}).items())
    onnx.helper.set_model_props(model, {"licence": "ours"})
    model.doc_string = "A model."
    for node in model.graph.node:
        node.name, node.doc_string = node.name or node.output[0], "A node."
    return netwright.load(model.SerializeToString())


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def outputs(document, **inputs):
    return run(document.dump(), **inputs)


def op_types(document):
    return [node.op_type for graph in document.model.graphs() for node in graph.nodes]


def links(model):
    """All that the primitives must keep in step."""
    values = [value for graph in model.graphs() for value in graph.values()]
    assert all(value in model.value_index for value in values)
    return [
        (each.name, each.producer and each.producer.op_type, len(each.uses), len(each.borrowers)) for each in values
    ]


def done(document, job, *arguments, **options):
    """Runs a job, which must be one step that undoes and redoes exactly and leaves a valid model. Gives its report."""
    before, notes, position = document.dump(), document.model.notes, document.history.position
    linked = links(document.model)
    report = getattr(document, job)(*arguments, **options)
    after = document.dump()
    assert report.changes
    assert document.history.position == position + 1
    assert set(notes.metadata) <= set(document.model.notes.metadata)
    onnx.checker.check_model(after, full_check=True)
    assert links(document.model) == links(netwright.load(after).model)
    document.undo()
    assert document.dump() == before
    assert links(document.model) == linked
    document.redo()
    assert document.dump() == after
    return report


def same_results(document, inputs, job, *arguments, tolerance=1e-5, **options):
    expected = outputs(document, **inputs)
    report = done(document, job, *arguments, **options)
    for found, wanted in zip(outputs(document, **inputs), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance, strict=True)
    return report
