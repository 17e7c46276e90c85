import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netwright
from netwright.analysis.groups import Group, build_hierarchy
from netwright.errors import CancelledError
from tests.analysis.scoped_models import block, constant, decoder, decoder_parts, document_of, step
from tests.models import corpus


def hierarchy_of(document):
    return build_hierarchy(document.model, document.graph)


def grouped(nodes, weights=None):
    return hierarchy_of(document_of(nodes, weights))


def titles(hierarchy, group):
    return [box.title if isinstance(box, Group) else box.op_type for box in hierarchy.boxes(group)]


def folds(hierarchy):
    return [group.title for group in hierarchy.groups() if group.repeat > 1]


def check(hierarchy):
    """Every node is in one group, every group has two boxes, and grouping adds no cycle."""
    nodes = hierarchy.graph.nodes
    assert sorted(map(id, hierarchy.root.nodes())) == sorted(map(id, nodes))
    groups = list(hierarchy.root.walk())
    assert len({group.key for group in groups}) == len(groups)
    wiring = nx.DiGraph((source, node) for node in nodes for source in node.predecessors() if source.inputs)
    for group in groups:
        assert group.node_count == len(list(group.nodes()))
        assert group is hierarchy.root or len(hierarchy.boxes(group)) >= 2
        assert group.repeat in (1, len(group.children))
        box_of = {}
        for child in group.children:
            assert (child.parent if isinstance(child, Group) else hierarchy.group_of(child)) is group
            box_of |= dict.fromkeys(child.nodes() if isinstance(child, Group) else [child], child)
        edges = [(box_of[a], box_of[b]) for a, b in wiring.subgraph(box_of).edges if box_of[a] is not box_of[b]]
        assert nx.is_directed_acyclic_graph(nx.DiGraph(edges)) or not nx.is_directed_acyclic_graph(wiring)


@pytest.mark.parametrize("path", corpus(), ids=lambda path: path.stem)
def test_any_graph_can_be_grouped(path):
    model = netwright.open(path).model
    for graph in model.graphs():
        check(build_hierarchy(model, graph))


@settings(max_examples=300)
@given(st.data())
def test_scopes_that_interleave_make_no_cycles(data):
    scopes = st.sampled_from(["", "/", "/a/", "/a/b/", "/a/b_1/", "/a_1/", "/l.0/", "/l.1/", "/l.2/", "/l.1/x/", "/c/"])
    nodes, values = [], ["x"]
    for index in range(data.draw(st.integers(1, 40))):
        inputs = data.draw(st.lists(st.sampled_from(values[-6:]), max_size=2))
        name = f"{data.draw(scopes)}n{index}"
        nodes.append(step(name, "Sum") if inputs else constant(name, 1))
        nodes[-1].input.extend(inputs)
        values.append(f"{name}:0")
    check(grouped(data.draw(st.permutations(nodes)) if data.draw(st.booleans()) else nodes))


def test_a_decoder_opens_on_its_architecture():
    document = decoder(40)
    hierarchy = hierarchy_of(document)
    model = hierarchy.root.children[0]
    assert titles(hierarchy, hierarchy.root) == ["model", "MatMul"]
    assert titles(hierarchy, model) == ["MatMul", "layers ×40", "norm"]
    assert titles(hierarchy, model.children[1].children[0]) == ["attn", "mlp", "Add"]
    assert hierarchy.initially_open() == {model.key}
    assert hierarchy.module_of(document.node("/head/MatMul")) == "head"
    assert hierarchy.group_of(decoder().graph.nodes[1]) is hierarchy.root


def test_small_models_and_those_without_scopes_open_flat():
    assert hierarchy_of(decoder(3)).initially_open() is None
    assert grouped([step(f"n{index}", "Relu", f"n{index - 1}:0") for index in range(300)]).initially_open() is None


@pytest.mark.parametrize(
    "oddity",
    [{"axis": 0}, {"width": 4}, {"target": (-1, 8)}, {"activation": "Tanh"}, {"skip": "/attn/Reshape"}],
    ids=str,
)
@pytest.mark.parametrize(("odd_layer", "expected"), [(0, [4]), (2, [2, 2]), (4, [4])])
def test_a_block_that_differs_stays_out_of_the_fold(oddity, odd_layer, expected):
    assert folds(grouped(*decoder_parts(5, odd_layer, **oddity))) == [f"layers ×{count}" for count in expected]


def test_nodes_hoisted_into_the_first_block_do_not_spoil_the_fold():
    weights = {}
    nodes = [step("/l.0/attn/Neg", "Neg", "mask"), step("/l.0/attn/Exp", "Exp", "/l.0/attn/Neg")]
    for index in range(3):
        nodes += block(f"/l.{index}", f"/l.{index - 1}/Add" if index else "x", weights, mask="/l.0/attn/Exp")
    assert folds(grouped(nodes, weights)) == ["l ×3"]


def test_blocks_with_a_node_between_them_are_not_consecutive():
    weights = {}
    nodes = [*block("/l.0", "x", weights), step("/Relu", "Relu", "/l.0/Add"), *block("/l.1", "/Relu", weights)]
    assert folds(grouped(nodes, weights)) == []


def test_later_calls_of_a_shared_module_are_blocks():
    nodes = []
    for call in "", "_1", "_2":
        x = nodes[-1].name if nodes else "x"
        nodes += [
            step(f"/block/act{call}/Relu", "Relu", x),
            step(f"/block{call}/Add", "Add", x, f"/block/act{call}/Relu"),
        ]
    assert folds(grouped(nodes)) == ["block ×3"]


def test_a_node_without_a_scope_joins_the_group_that_it_serves():
    nodes, weights = decoder_parts(2, 1, mask="cast:0")
    document = document_of([step("cast", "Cast", "mask", to=1), *nodes], weights)
    assert hierarchy_of(document).group_of(document.node("cast")).key == "/model/layers.1/attn"


def test_loose_preparation_becomes_one_box():
    nodes, weights = decoder_parts(3, 1, mask="/n5")
    preparation = [step(f"/n{index}", "Neg", f"/n{index - 1}" if index else "mask") for index in range(6)]
    hierarchy = grouped(preparation + nodes, weights)
    assert titles(hierarchy, hierarchy.root) == ["from mask", "model", "MatMul"]


def test_namespaces_give_labels_and_kinds():
    nodes, weights = decoder_parts(3)
    for index, node in enumerate(nodes):
        scopes = node.name.split("/")[1:-1]
        parts = [f"{'.'.join(scopes[: at + 1])}: lib.{each.split('.')[0].title()}" for at, each in enumerate(scopes)]
        node.metadata_props.add(key="namespace", value="/".join([": main.Net", *parts, "op: aten.op"]))
        node.name = f"node_{index}"
    hierarchy = grouped(nodes, weights)
    found = [(group.title, group.kind) for group in hierarchy.groups()]
    assert found[:4] == [("model", "Model"), ("layers ×3", "Layers"), ("layers.0", "Layers"), ("attn", "Attn")]


def test_unnamed_nodes_go_by_their_outputs():
    nodes, weights = decoder_parts(3)
    for node in nodes:
        node.name = ""
    assert folds(grouped(nodes, weights)) == ["layers ×3"]


def test_keys_outlast_an_edit_that_changes_the_fold():
    document = decoder(4)
    before = {group.key for group in hierarchy_of(document).groups()}
    document.set_attribute("/model/layers.3/attn/Softmax", "axis", 0)
    after = hierarchy_of(document)
    assert folds(after) == ["layers ×3"]
    assert {group.key for group in after.groups()} == before


def test_a_long_chain_in_reverse_and_deep_names_need_no_recursion():
    names = [f"{'/a' * 1500 if index < 2 else f'/s.{index // 2}'}/n{index}" for index in range(3000)]
    check(grouped([step(name, "Neg", before) for before, name in zip(["x", *names], names, strict=False)][::-1]))


def test_building_can_be_cancelled():
    def cancel(done):
        raise CancelledError

    document = decoder()
    with pytest.raises(CancelledError):
        build_hierarchy(document.model, document.graph, cancel)
