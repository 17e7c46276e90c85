"""What a release wrote must open in every later one. The files under tests/data/format-* are never regenerated."""

import shutil
from pathlib import Path

import pytest

import netwright
from netwright.recovery import find_leftovers

STORED = sorted(Path(__file__).parent.glob("data/format-*/*.journal"))
each_stored = pytest.mark.parametrize("journal", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")


@each_stored
def test_a_stored_journal_restores_with_its_history(journal, tmp_path):
    shutil.copy(journal, tmp_path)
    [leftover] = find_leftovers(tmp_path)
    document = leftover.restore()
    leftover.discard()
    assert document.dump() == journal.with_suffix(".edited").read_bytes()
    document.history.go_to(0)
    assert document.dump() == journal.with_suffix(".original").read_bytes()


@each_stored
def test_a_stored_recipe_replays(journal):
    document = netwright.load(journal.with_suffix(".original").read_bytes())
    document.apply_recipe(journal.with_suffix(".json"))
    assert document.dump() == journal.with_suffix(".edited").read_bytes()
