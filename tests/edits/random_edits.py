"""Commands with random arguments, many of them senseless, drawn from a seeded generator."""

import numpy as np

import netwright
from netwright import ops
from tests.edits.invariants import check_consistent, is_sorted

OPERATORS = ["Relu", "Add", "Mul", "Identity", "Concat", "Transpose", "Cast", "Shape", "Clip", "If", "Loop", "Reshape"]
ATTRIBUTES = {"Concat": {"axis": 0}, "Cast": {"to": "float16"}}
SETTINGS = [
    ("axis", 0),
    ("axis", -1),
    ("alpha", 0.25),
    ("to", "int32"),
    ("perm", [1, 0]),
    ("keep", 0),
    ("value_int", 3),
]
LITERALS = [2, [1, -1], [[0.5, -0.0]], float("inf"), np.arange(300, dtype=np.float32), np.int64([6]), "nonsense"]
SHAPES = ["1x3", "[batch, ?]", [2, "n"], [], None, [2, 3], [2, 6]]
NAMES = ["x", "y", "t", "fresh", "other", "名前", ""]


class RandomEditor:
    OPERATORS, SETTINGS = OPERATORS, SETTINGS

    def __init__(self, document, random, clips):
        self.document, self.random, self.clips = document, random, clips

    def pick(self, items):
        return self.random.choice(list(items) or [None])

    def graph(self):
        return self.pick(self.document.model.graphs())

    def node(self):
        return self.pick(node for graph in self.document.model.graphs() for node in graph.nodes)

    def nodes(self):
        graph = self.graph()
        return self.random.sample(graph.nodes, min(len(graph.nodes), self.random.randint(1, 3)))

    def value(self):
        return self.pick(value for graph in self.document.model.graphs() for value in graph.values())

    def constant(self):
        model = self.document.model
        return self.pick(value for graph in model.graphs() for value in graph.values() if ops.constant_of(model, value))

    def operator(self):
        name = self.pick([*self.OPERATORS, *(function.name for function in self.document.model.functions)])
        return {"op_type": name, "attributes": ATTRIBUTES.get(name)}

    def position(self):
        return self.random.randint(0, 2)

    def edit(self):
        d, pick, node, value = self.document, self.pick, self.node, self.value
        pick(
            [
                lambda: d.add_node(inputs=[value(), *pick([[], [value()], [pick(LITERALS[:-1])]])], **self.operator()),
                lambda: d.add_node("Plugin", [value()], domain="custom", graph=self.graph(), level=3, outputs=2),
                lambda: d.insert_node(value=value(), **self.operator()),
                self.insert_on_edge,
                lambda: d.connect(value(), node(), self.position()),
                lambda: d.connect(value(), node(), 0),
                lambda: d.disconnect(node(), self.position()),
                lambda: d.remove([node(), *pick([[], [value()]])]),
                lambda: d.bridge(self.nodes()),
                lambda: d.change_operator(node(), **self.operator()),
                lambda: d.replace_chains([self.nodes()], **self.operator()),
                lambda: d.replace_uses(value(), value()),
                lambda: d.add_node_input(node(), pick([None, value()])),
                lambda: d.remove_node_input(node(), self.position()),
                lambda: d.add_node_output(node()),
                lambda: d.remove_node_output(node(), self.position()),
                lambda: d.set_attribute(node(), *pick(self.SETTINGS)),
                lambda: d.set_attribute(self.nodes(), *pick(self.SETTINGS)),
                lambda: d.unset_attribute(node(), pick(self.SETTINGS)[0]),
                lambda: d.rename(pick([node(), value(), self.graph()]), pick(NAMES)),
                lambda: self.clips.append(d.copy(self.nodes())),
                lambda: d.paste(pick(self.clips), self.graph()),
                lambda: d.duplicate(self.nodes()),
                lambda: d.add_input(pick(NAMES), "float32", pick(SHAPES), self.graph()),
                lambda: d.remove_input(pick(self.graph().inputs)),
                lambda: d.add_output(value(), pick([None, self.graph()]), pick([None, *NAMES])),
                lambda: d.remove_output(pick((graph := self.graph()).outputs), graph),
                lambda: d.reorder_inputs((graph := self.graph()).inputs[::-1], graph),
                lambda: d.reorder_outputs((graph := self.graph()).outputs[::-1], graph),
                lambda: d.set_shape(pick([value(), *d.graph.inputs]), pick(SHAPES)),
                lambda: d.set_type(pick([value(), *d.graph.inputs]), pick(["float16", "int64[2]", "sequence<bool>"])),
                lambda: d.bind({pick(["batch", "n"]): pick([1, "n", None])}),
                lambda: d.cut(value()),
                lambda: d.initializer_to_input(self.constant(), pick([True, False])),
                lambda: d.input_to_initializer(pick(d.graph.inputs), pick([None, *LITERALS])),
                lambda: d.add_constant(pick(NAMES), pick(LITERALS), graph=self.graph()),
                lambda: d.set_tensor(self.constant(), pick(LITERALS), pick([None, node()])),
                lambda: d.set_elements(self.constant(), {self.position(): pick([1, 0.5, 300])}),
                lambda: d.set_literal(node(), self.position(), pick(LITERALS)),
                lambda: d.sort(),
                lambda: d.remove_unused(),
                lambda: d.set_header(producer_name=pick(NAMES), model_version=self.position()),
                lambda: d.set_opset("custom", pick([None, 1, 2])),
                lambda: d.set_doc(pick(NAMES), pick([None, node(), value(), self.graph()])),
                lambda: d.set_metadata("key", pick([None, *NAMES]), pick([None, node(), value(), self.graph()])),
                self.several,
            ]
        )()

    def insert_on_edge(self):
        graph = self.graph()
        target = self.pick([graph, *graph.nodes])
        value = self.pick(graph.outputs if target is graph else target.inputs)
        self.document.insert_node(value=value, before=target, **self.operator())

    def several(self):
        with self.document.step("Several"):
            self.edit()
            self.edit()


def check_random_session(original, path, editor_for, facts, valid=True):
    """Edit, undo and save at random. `facts` lists what a document must have in common with its file, reopened."""
    path.write_bytes(original)
    document, recipe = netwright.open(path), path.with_name("recipe.json")
    history, editor = document.history, editor_for(document)
    random = editor.random
    states = [original]
    for _ in range(30):
        if history.position and random.random() < 0.1:
            document.undo()
            states.pop()
        elif random.random() < 0.02:
            document.save()
        else:
            try:
                editor.edit()
            except netwright.Error:
                assert history.position == len(states) - 1
            if history.position == len(states):
                assert history.latest.label
                states.append(document.dump())
        assert document.dump() == states[-1]
        check_consistent(document)
        assert not valid or all(map(is_sorted, document.model.graphs()))
    edited = states[-1]
    if valid:
        for reopened, held in zip(facts(netwright.load(edited)), facts(document), strict=True):
            assert reopened == held

    document.save_recipe(recipe)
    script = document.to_script()
    history.go_to(0)
    assert document.dump() == original
    check_consistent(document)
    history.go_to(len(states) - 1)
    assert document.dump() == edited

    replayed = netwright.load(original)
    replayed.apply_recipe(recipe)
    assert replayed.dump() == edited
    path.write_bytes(original)
    exec(script, {})
    assert path.with_stem("model_edited").read_bytes() == edited
