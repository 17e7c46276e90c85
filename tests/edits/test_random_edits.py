"""Random commands, undos and saves on small models of every kind."""

import os
from random import Random

import pytest

import netwright
from tests.edits import samples
from tests.edits.invariants import check_consistent, is_sorted, structure
from tests.edits.random_edits import RandomEditor
from tests.models import odd, weighty

SEEDS = range(int(os.environ.get("NETWRIGHT_SEEDS", "2")))
TEXTS = {"plain": samples.PLAIN, "nested": samples.NESTED, "loop": samples.LOOP, "function": samples.FUNCTION}
VALID = ["capture", "loop_capture", "functions", "ir3_init_input", "overridable_init", "quantization_annotation"]
VALID += ["sparse_init", "training_info", "inner_meta", "denotation", "unknown_fields", "map_seq"]
INVALID = ["cycle", "unsorted", "dangling_input", "output_defined_twice", "duplicate_initializer", "nonutf8_name"]


def source(name):
    if name in TEXTS:
        return samples.proto(TEXTS[name], typed=True).SerializeToString()
    return weighty().SerializeToString() if name == "weighty" else odd(name).read_bytes()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [*TEXTS, "weighty", *VALID, *INVALID])
def test_undo_redo_recipes_and_scripts_agree(name, seed, tmp_path):
    original, path, random = source(name), tmp_path / "model.onnx", Random(f"{name}{seed}")
    path.write_bytes(original)
    document, donor = netwright.open(path), samples.document(samples.FUNCTION)
    history, editor = document.history, RandomEditor(document, random, [donor.copy(donor.graph.nodes[:2])])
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
        assert name in INVALID or all(map(is_sorted, document.model.graphs()))
    edited = states[-1]
    if name not in INVALID:
        for reopened, held in zip(structure(netwright.load(edited)), structure(document), strict=True):
            assert reopened == held

    document.save_recipe(tmp_path / "recipe.json")
    script = document.to_script()
    history.go_to(0)
    assert document.dump() == original
    check_consistent(document)
    history.go_to(len(states) - 1)
    assert document.dump() == edited

    replayed = netwright.load(original)
    replayed.apply_recipe(tmp_path / "recipe.json")
    assert replayed.dump() == edited
    path.write_bytes(original)
    exec(script, {})
    assert (tmp_path / "model_edited.onnx").read_bytes() == edited
