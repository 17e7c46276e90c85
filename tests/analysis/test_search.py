from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netwright
from netwright.analysis.search import Index, QueryError, find, search
from netwright.graph import TensorType
from tests.analysis.scoped_models import decoder, document_of, step
from tests.models import corpus, odd

DOCUMENT = decoder(2)
INDEX = Index(DOCUMENT.model, {})


def names(query, document=DOCUMENT, **options):
    return [match.elements[0].name for match in find(document.model, query, **options)]


def in_layers(*suffixes):
    return [f"/model/layers.{index}/{suffix}" for index in range(2) for suffix in suffixes]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", []),
        ("SOFTM", in_layers("attn/Softmax")),
        ("layers.1 softmax", ["/model/layers.1/attn/Softmax"]),
        ("op:Mul", in_layers("attn/Mul")),
        ("op:Abs|Sqrt", ["/model/norm/Abs", "/model/norm/Sqrt"]),
        (r"layers\.\d/Add$", in_layers("Add")),
        ("/^ma.k$/", ["mask"]),
        ("attr:axis=-1", in_layers("attn/Softmax")),
        ("axis=-1", in_layers("attn/Softmax")),
        ("attr:axis=1", []),
        ("dtype:int64", in_layers("attn/Constant:0")),
        ("shape:[batch, *]", ["x", "mask"]),
        ("shape:batch", ["x", "mask"]),
        ("shape:...x2", in_layers("attn/Constant:0")),
        ("8x8 tab", ["table"]),
        ("is:weight up", ["model/layers.0.up", "model/layers.1.up"]),
        ("is:output", ["/head/MatMul:0"]),
        ("/head/MatMul:0", ["/head/MatMul:0"]),
        ("Mul > Add > Softmax", in_layers("attn/Mul")),
        ("MatMul name:up>*>MatMul", in_layers("mlp/up/MatMul")),
        ("Softmax > Add", []),
    ],
)
def test_queries(query, expected):
    assert names(query) == expected


def test_the_best_matches_come_first():
    assert names("mul")[:3] == [*in_layers("attn/Mul"), "/model/embed/MatMul"]
    assert names("attn")[-2:] == in_layers("attn/Constant")


def test_a_chain_gives_its_nodes_in_order_and_once():
    [match] = find(DOCUMENT.model, "MatMul > Mul > Add")  # the Mul takes the same value twice
    assert [node.op_type for node in match.elements] == ["MatMul", "Mul", "Add"]
    assert match.graph is DOCUMENT.graph


def test_inferred_types_are_searched():
    types = {DOCUMENT.value("/model/norm/Abs:0"): TensorType("float16", (3, "max_len"))}
    assert names("float16", types=types) == ["/model/norm/Abs:0"]
    assert names("op:Abs shape:3xmax_len", types=types) == ["/model/norm/Abs"]


def test_lists_floats_and_modules_in_metadata():
    nodes = [step("a", "Transpose", "x", perm=[1, 0]), step("b", "Elu", "a:0", alpha=0.1)]
    nodes[0].metadata_props.add(key="namespace", value=": Net/net.q_proj: Linear/t: aten.t")
    document = document_of(nodes)
    assert names("attr:perm=[1, 0]", document) == names("q_proj", document) == ["a"]
    assert names("alpha=0.1", document) == ["b"]


@pytest.mark.parametrize("name", ["a > b", "relu(1", "onnx::Add[0]", 'say "it'])
def test_a_name_is_found_as_it_stands(name):
    assert names(name, document_of([step(name, "Relu", "x")])) == [name]


@pytest.mark.parametrize("name", ["capture", "functions"])
def test_inner_graphs_are_searched(name):
    model = netwright.open(odd(name)).model
    assert {match.graph for match in find(model, "is:node")} == set(model.graphs())


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_every_node_can_be_found(path):
    model = netwright.open(path).model
    assert len(find(model, "op:*")) == sum(len(graph.nodes) for graph in model.graphs())


@pytest.mark.parametrize("query", ["op:", "Add >", "> Add", "a(b", '"open', "shape:[1,", "is:odd", "(a{999}){999}"])
def test_a_bad_query_is_explained(query):
    with pytest.raises(QueryError):
        names(query)


def test_a_runaway_pattern_is_stopped():
    with pytest.raises(QueryError, match="too long"):
        names(r"^(a|aa|\w)+\d\d", document_of([step("a" * 200, "Relu", "x")]))


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*'ax1*?.,[]()>"\\|=: {}', "op:", "attr:", "shape:", "is:", "dtype:", "..."])).map("".join)
)
def test_any_typing_gives_distinct_matches_or_a_message(query):
    with suppress(QueryError):
        matches = search(INDEX, query)
        assert len(set(matches)) == len(matches)
