"""Random commands, undos and saves on small models of every kind."""

import os
from functools import partial
from random import Random

import pytest

from tests.edits import samples
from tests.edits.invariants import structure
from tests.edits.random_edits import RandomEditor, check_random_session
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
    donor = samples.document(samples.FUNCTION)
    editor_for = partial(RandomEditor, random=Random(f"{name}{seed}"), clips=[donor.copy(donor.graph.nodes[:2])])
    check_random_session(source(name), tmp_path / "model.onnx", editor_for, structure, valid=name not in INVALID)
