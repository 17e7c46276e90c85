import numpy as np
import pytest

import netwright
from netwright.jobs.reports import BlockedError
from tests.jobs.judging import done, noise, op_types, outputs, parsed, same_results
from tests.models import odd

LOCAL = ', "l" : 1'
HEAD = '<domain: "l", opset_import: ["" : 18, "l" : 1]>'


def test_inlines_overloads_and_references():
    document = netwright.open(odd("functions"))
    same_results(document, {"x": -abs(noise(2))}, "inline_functions")
    assert op_types(document) == ["LeakyRelu", "LeakyRelu"]
    assert document.model.opsets == (("", 18),)


def test_inlines_nested_calls_defaults_and_omitted_inputs():
    document = parsed(
        """g (float[4] x) => (float[4] y) { t = l.Outer (x)  y = l.Outer <k = 3.0> (t) }
        <domain: "l", opset_import: ["" : 18, "l" : 1]> Outer <k: float = 2.0> (i) => (o) {
            t = Constant <value_float: float = @k> ()
            o = l.Inner (i, t) }
        <domain: "l", opset_import: ["" : 18]> Inner (a, b, top) => (o) { t = Mul (a, b)  o = Clip (t, , top) }""",
        imports=', "l" : 1',
    )
    x = noise(4)
    done(document, "inline_functions")
    assert op_types(document) == ["Constant", "Mul", "Clip"] * 2
    assert outputs(document, x=x)[0].tolist() == (x * 2 * 3).tolist()


def test_a_recursive_function_is_refused():
    text = 'g (float[1] x) => (float[1] y) { y = l.F (x) } <domain: "l", opset_import: ["l" : 1]> F (i) => (o) { o = l.F (i) }'  # noqa: E501
    with pytest.raises(netwright.EditError, match="calls itself"):
        parsed(text, imports=', "l" : 1').inline_functions()


def test_a_default_holds_where_a_caller_passes_on_an_attribute_that_it_lacks():
    document = parsed(
        f"""g (float[2] x, bool c) => (float[2] y) {{ y = l.Outer (x, c) }}
        {HEAD} Outer <unset> (i, c) => (o) {{
            o = If (c) <then_branch = a () => (p) <float k = {{1}}> {{
                            t = Sub (i, k)
                            p = l.Inner <slope: float = @unset> (t) }},
                        else_branch = b () => (q) {{ q = Neg (i) }}> }}
        {HEAD} Inner <slope: float = 0.5> (i) => (o) {{ o = LeakyRelu <alpha: float = @slope> (i) }}""",
        imports=LOCAL,
    )
    done(document, "inline_functions")
    assert outputs(document, x=np.float32([-1, 2]), c=np.array(True))[0].tolist() == [-1, 1]


def test_a_function_that_returns_its_input_or_a_result_twice():
    document = parsed(
        f"""g (float[2] x) => (float[2] a, float[2] b, float[2] c) {{ a, b, c = l.F (x) }}
        {HEAD} F (i) => (i, o, o) {{ o = Neg (i) }}""",
        imports=LOCAL,
    )
    done(document, "inline_functions")
    assert [each.tolist() for each in outputs(document, x=np.float32([1, 2]))] == [[1, 2], [-1, -2], [-1, -2]]


def test_the_nodes_keep_their_notes_and_take_the_name_and_metadata_of_the_call():
    document = parsed(
        """g (float[2] x) => (float[2] y) { first = l.F (x)  n = Neg (first)  y = l.F (n) }
        <domain: "l", opset_import: ["" : 17]> F (i) => (o) { [sine] t = Sin (i)  [cosine] o = Cos (t) }""",
        imports=LOCAL,
    )
    document.set_metadata("layer", "one", document.node("first"))
    document.set_metadata("line", "7", document.node("sine"))
    untouched = document.node("n")
    done(document, "inline_functions")
    assert [node.name for node in document.graph.nodes] == ["first/sine", "first/cosine", "n", "y/sine", "y/cosine"]
    assert document.node("n") is untouched
    assert dict(document.node("first/sine").notes.metadata) == {"line": "7", "layer": "one"}
    assert document.node("first/sine").outputs[0].name == "first/t"


def test_an_operator_that_differs_at_the_models_opset_is_named():
    document = parsed(
        """g (float[2,2] x) => (float[2,2] y) { y = l.F (x) }
        <domain: "l", opset_import: ["" : 11]> F (i) => (o) { o = Softmax (i) }""",
        imports=LOCAL,
    )
    with pytest.raises(BlockedError, match=r"Softmax.*differs"):
        document.inline_functions()
