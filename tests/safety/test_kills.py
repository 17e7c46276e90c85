"""Real processes, killed while they save and while they edit."""

import shutil
from random import Random

import numpy as np
import onnx
import pytest

import netwright
from netwright.recovery import RecoveryError, find_leftovers
from tests.models import save_external, weighty
from tests.safety import victims
from tests.safety.processes import Victim, needs_linux

pytestmark = needs_linux


def fresh(folder, external):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if external:
        return save_external(weighty(), folder / "m.onnx")
    onnx.save(weighty(), folder / "m.onnx")
    return folder / "m.onnx"


def weights(path):
    """As ONNX itself reads them."""
    graph = onnx.load(path).graph
    return [onnx.numpy_helper.to_array(each) for each in (*graph.initializer, graph.node[1].attribute[0].t)]


@pytest.mark.parametrize(("external", "convert"), [(False, None), (True, None), (False, True), (True, False)])
def test_a_kill_before_each_write_of_a_save_leaves_the_old_model_or_the_new(tmp_path, external, convert):
    old, seen, calls, fatal_call = weighty().graph.initializer[0].raw_data, set(), None, 0
    while calls is None:
        path = fresh(tmp_path / "model", external)
        with Victim(victims.save_and_die, path, convert, fatal_call) as victim:
            calls = victim.hear()
        w, b, c = weights(path)
        assert (b.tolist(), set(c.tolist())) == ([1], {3})
        assert w.tobytes() == old or (w == 7).all()
        seen.add(w.tobytes() == old)
        netwright.open(path).save()
        assert not [each for each in path.parent.glob(".*") if each.stat().st_size]
        fatal_call += 1
    assert calls == fatal_call - 1 > 10
    assert seen == {True, False}


@pytest.mark.parametrize("external", [False, True])
def test_a_kill_at_random_moments_of_repeated_saves_never_mixes_two(tmp_path, external):
    random = Random(external)
    for _ in range(10):
        path = fresh(tmp_path / "model", external)
        with Victim(victims.save_for_ever, path) as victim:
            saved = [victim.hear() for _ in range(random.randint(1, 3))][-1]
            sum(range(random.randrange(400_000)))  # up to a few saves
        w, b, _ = weights(path)
        assert b[0] >= saved
        assert np.all(w == b)


@pytest.mark.parametrize("seed", range(12))
def test_a_kill_at_a_random_moment_of_editing_loses_no_finished_edit(tmp_path, seed):
    path, random = fresh(tmp_path / "model", seed % 2), Random(seed)
    with Victim(victims.edit_for_ever, path, tmp_path / "journals", seed) as victim:
        heard = [victim.hear() for _ in range(random.randint(10, 120))]
        sum(range(random.randrange(100_000)))
        victim.kill()
        heard += iter(victim.hear, None)
    states = [(at, each) for at, each in enumerate(heard) if each is not True]
    confirmed = max(at for at, each in enumerate(heard) if each is True)
    allowed = [state for at, state in states if at < confirmed][-1:] + [state for at, state in states if at > confirmed]
    found = netwright.open(path)
    for leftover in find_leftovers(tmp_path / "journals"):
        try:
            found = leftover.restore()
        except RecoveryError:  # killed just after a save, so the file has it all
            assert victims.digest(found) in allowed
        leftover.discard()
    assert victims.digest(found) in allowed


def test_of_two_instances_on_one_model_only_the_dead_one_is_offered(tmp_path):
    path, folder = fresh(tmp_path / "model", False), tmp_path / "journals"
    with (
        Victim(victims.edit_and_wait, path, folder, "one") as one,
        Victim(victims.edit_and_wait, path, folder, "two") as two,
    ):
        assert (one.hear(), two.hear()) == (True, True)
        assert not find_leftovers(folder)
        for victim, name in (two, "two"), (one, "one"):
            victim.kill()
            [leftover] = find_leftovers(folder)
            assert leftover.restore().graph.inputs[0].name == name
            leftover.discard()
