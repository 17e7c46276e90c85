import os
import shutil
import stat
import sys
from contextlib import suppress
from random import Random

import numpy as np
import onnx
import pytest

import netwright
from netwright.recovery import Journal, RecoveryError, basis, find_leftovers
from tests.edits import samples
from tests.edits.invariants import check_consistent
from tests.edits.random_edits import RandomEditor
from tests.models import odd, run, save_external, weighty
from tests.tflite import models as tflite
from tests.tflite.test_editing import TfliteEditor

SEEDS = range(int(os.environ.get("NETWRIGHT_SEEDS", "2")))
X = np.float32([[1, 2, 3, 4]])
ODD = ["loop_capture", "functions", "sparse_init", "training_info", "unknown_fields", "nonutf8_name", "all_dtypes"]
ODD += ["cycle", "nan_payload", "quantization_annotation", "device_configuration", "typed_data"]


class Scene:
    def __init__(self, folder):
        self.folder = folder
        self.journals = []
        self.failures = []

    def watch(self, document):
        self.journals.append(Journal(document, self.folder / "journals", "Untitled"))
        self.journals[-1].start(self.failures.append)
        return document

    def open(self, model=None):
        onnx.save(model or weighty(), self.folder / "m.onnx")
        return self.watch(netwright.open(self.folder / "m.onnx"))

    def files(self):
        for journal in self.journals:
            journal.flush()
        return list((self.folder / "journals").glob("*"))

    def crash(self):
        """What a kill would leave now."""
        (self.folder / "left").mkdir(exist_ok=True)
        for path in self.files():
            shutil.copy(path, self.folder / "left")
        return find_leftovers(self.folder / "left")

    def restored(self):
        [leftover] = self.crash()
        try:
            return leftover.restore()
        finally:
            leftover.discard()


@pytest.fixture
def scene(tmp_path):
    scene = Scene(tmp_path)
    yield scene
    for journal in scene.journals:
        journal.close()


def opened(name, folder):
    if name == "bytes":
        return netwright.load(weighty().SerializeToString())
    if name == "external":
        return netwright.open(save_external(weighty(), folder / "m.onnx"))
    if name == "extract":
        return opened("external", folder).extract(outputs=["y"])
    if name == "weighty":
        onnx.save(weighty(), folder / "m.onnx")
        return netwright.open(folder / "m.onnx")
    return netwright.open(shutil.copy(odd(name), folder / "m.onnx"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["weighty", "external", "bytes", "extract", *ODD])
def test_any_run_of_edits_undos_and_saves_comes_back_with_its_history(scene, name, seed):
    random, document = Random(f"{name}{seed}"), scene.watch(opened(name, scene.folder))
    donors = samples.document(samples.FUNCTION), netwright.load(weighty(seed=1).SerializeToString())
    editor = RandomEditor(document, random, [donor.copy(donor.graph.nodes[:2]) for donor in donors])
    check_a_random_run(scene, editor, saves=seed % 2)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", tflite.ALL)
def test_so_it_is_with_tflite(scene, name, seed):
    (scene.folder / "m.tflite").write_bytes(tflite.sample(name))
    document, donor = (
        scene.watch(netwright.open(scene.folder / "m.tflite")),
        netwright.load(tflite.sample("classifier")),
    )
    editor = TfliteEditor(document, Random(f"{name}{seed}"), [donor.copy(donor.graph.nodes[:2])])
    check_a_random_run(scene, editor, saves=seed % 2)


def check_a_random_run(scene, editor, saves):
    document, random = editor.document, editor.random
    for _ in range(50):
        chance = random.random()
        if chance < 0.15:
            document.history.go_to(document.history.position + random.choice((-3, -1, -1, 1)))
        elif chance < 0.2 and saves:
            document.save(scene.folder / random.choice((document.path or "m", "other")))
        else:
            with suppress(netwright.Error):
                editor.edit()
    document.rename(document.graph, "the last edit")
    restored = scene.restored()
    assert not scene.failures
    assert (restored.path, restored.modified) == (document.path, True)
    assert [step.label for step in restored.history.steps] == [step.label for step in document.history.steps]
    assert restored.to_script() == document.to_script()
    for position in reversed(range(len(document.history.steps) + 1)):
        for each in document, restored:
            each.history.go_to(position)
        assert (restored.dump(), restored.modified) == (document.dump(), document.modified)
        check_consistent(restored)


def test_looking_leaves_nothing_on_disk_and_neither_does_saving_or_closing(scene):
    document = scene.open()
    assert not scene.files()
    document.rename("x", "first")
    [path] = scene.files()
    if sys.platform != "win32":
        assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    document.save()
    scene.journals[0].follow_save()
    assert not scene.files()
    document.rename("first", "second")
    assert scene.files()
    scene.journals.pop().close()
    assert not scene.files()


def test_a_live_journal_is_not_offered_nor_one_that_is_on_offer(scene):
    scene.open().rename("x", "renamed")
    assert scene.files()
    assert not find_leftovers(scene.folder / "journals")
    [leftover] = scene.crash()
    assert not find_leftovers(scene.folder / "left")
    leftover.postpone()
    [again] = find_leftovers(scene.folder / "left")
    assert again.title == "m.onnx"
    again.discard()
    assert not list((scene.folder / "left").iterdir())


def test_edits_that_were_all_undone_are_not_offered(scene):
    document = scene.open()
    document.rename("x", "renamed")
    document.undo()
    assert not scene.crash()


def test_undo_past_a_save_that_removed_weights_survives_two_crashes(scene):
    document = scene.open()
    original = document.path.read_bytes()
    document.set_tensor("w", np.zeros((4, 2048), np.float32))
    document.save()
    document.undo()
    restored = scene.restored()
    scene.journals.pop().close()
    scene.watch(restored)
    scene.restored().save()
    assert document.path.read_bytes() == original


def test_a_journal_points_to_weights_instead_of_copying_them(scene):
    model = weighty()
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(1 << 20), "large"))
    document = scene.open(model)
    document.rename("x", "first")
    document.save()
    document.remove("large")
    assert scene.files()[0].stat().st_size < 20_000


@pytest.mark.parametrize("saved_once", [False, True])
def test_another_file_of_the_same_size_and_time_gets_a_recipe_not_a_replay(scene, saved_once):
    document = scene.open()
    document.rename("t", "u")
    if saved_once:
        document.save()
    document.rename("x", "renamed")
    [leftover] = scene.crash()
    before = document.path.stat()
    weights = [onnx.numpy_helper.to_array(weighty(seed).graph.initializer[0]).tobytes() for seed in (0, 1)]
    document.path.write_bytes(document.path.read_bytes().replace(*weights))
    os.utime(document.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(RecoveryError, match="changed"):
        leftover.restore()
    document.path.unlink()
    leftover.save_recipe(scene.folder / "edits.json")
    leftover.discard()
    fresh = netwright.load(weighty(seed=1).SerializeToString())
    fresh.apply_recipe(scene.folder / "edits.json")
    assert np.array_equal(run(fresh.dump(), renamed=X)[0], run(weighty(seed=1), x=X)[0])


def test_a_journal_cut_or_spoilt_anywhere_gives_the_edits_before_that(scene):
    document, names = scene.open(), ["x", "one", "two", "three"]
    for name in names[1:]:
        document.rename(document.graph.inputs[0], name)
    whole, reached = scene.files()[0].read_bytes(), set()
    for at in range(1, len(whole), 23):
        for content in whole[:at], whole[:at] + bytes(len(whole) - at), whole[:at] + b"~" + whole[at + 1 :]:
            (scene.folder / "cut.journal").write_bytes(content)
            for leftover in find_leftovers(scene.folder):
                restored = leftover.restore()
                assert restored.graph.inputs[0].name == names[restored.history.position]
                reached.add(restored.history.position)
                leftover.discard()
    assert reached >= {1, 2}


def test_a_journal_of_a_newer_format_is_refused_and_kept(scene, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(basis, "VERSION", basis.VERSION + 1)
        scene.open().rename("x", "renamed")
        [leftover] = scene.crash()
    with pytest.raises(RecoveryError, match="newer"):
        leftover.restore()
    leftover.postpone()
    assert list((scene.folder / "left").iterdir())


def test_a_journal_that_cannot_be_written_says_so_once_and_editing_goes_on(scene):
    (scene.folder / "journals").write_text("in the way")
    document = scene.open()
    for name in "one", "two":
        document.rename(document.graph.inputs[0], name)
        assert not scene.journals[0].flush()
    assert len(scene.failures) == 1
    assert "save often" in scene.failures[0]
