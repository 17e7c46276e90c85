import os
import tracemalloc

import numpy as np
import onnx
import pytest

import netwright
from netwright.codecs.onnx import saving
from tests.models import floats, make_model, run, save_external, weighty

X = np.float32([[1, 2, 3, 4]])
EXPECTED = run(weighty(), x=X)[0]


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(document):
    document.rename(document.node("sum"), "total")


@pytest.fixture
def single(tmp_path):
    onnx.save(weighty(), tmp_path / "m.onnx")
    return tmp_path / "m.onnx"


@pytest.fixture
def external(tmp_path):
    (tmp_path / "to").mkdir()
    return save_external(weighty(), tmp_path / "from" / "m.onnx")


def test_weights_are_not_read_on_opening_nor_held_by_a_save(tmp_path):
    big = np.zeros(16 << 20, np.float32)
    model = make_model([], [], [floats("raw", None)], {"raw": big})
    model.graph.node.append(onnx.helper.make_node("Constant", [], ["c"], value=model.graph.initializer[0]))
    onnx.save(model, tmp_path / "m.onnx")
    netwright.load(weighty().SerializeToString())  # the imports
    tracemalloc.start()
    try:
        document = netwright.open(tmp_path / "m.onnx")
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
        document.rename("raw", "renamed")
        document.save()
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


def test_weights_are_found_again_after_saving_in_place(single):
    document = netwright.open(single)
    weights = document.tensor("w").numpy()
    for name in ("a much longer name, which moves all the data", "short"):
        document.rename(document.graph.nodes[0], name)
        document.save()
        assert not document.modified
        assert np.array_equal(document.tensor("w").numpy(), weights)
    assert np.array_equal(run(single, x=X)[0], EXPECTED)


def test_undo_brings_back_weights_that_a_save_overwrote(single):
    original = single.read_bytes()
    document = netwright.open(single)
    document.set_attribute("constant", "value", np.zeros(2048, np.float32))
    document.save()
    document.undo()
    document.save()
    assert single.read_bytes() == original


@pytest.mark.parametrize("stop_after", range(12))
def test_a_cancelled_save_leaves_everything_as_it_was(external, stop_after):
    before = files(external.parent)
    document = netwright.open(external)
    document.set_attribute("constant", "value", np.zeros(2048, np.float32))
    calls = iter(range(stop_after))

    def cancel(done):
        if next(calls, None) is None:
            raise netwright.CancelledError

    with pytest.raises(netwright.CancelledError):
        document.save(progress=cancel)
    assert files(external.parent) == before
    assert document.modified
    document.save()
    assert run(external, x=X)[0].shape == EXPECTED.shape


def test_permissions_are_kept(single):
    single.chmod(0o640)
    mode = single.stat().st_mode
    netwright.open(single).save()
    assert single.stat().st_mode == mode


def test_an_impossible_destination_is_named(single, tmp_path):
    document = netwright.open(single)
    with pytest.raises(netwright.SaveError, match="No such file"):
        document.save(tmp_path / "absent" / "m.onnx")
    with pytest.raises(netwright.SaveError, match="folder"):
        document.save(tmp_path)
    assert list(files(tmp_path)) == ["m.onnx"]


def test_a_file_that_someone_else_rewrote_is_neither_read_nor_overwritten(single, tmp_path):
    document = netwright.open(single)
    onnx.save(weighty(seed=1), single)
    os.utime(single, ns=(1, 1))
    theirs = single.read_bytes()
    with pytest.raises(netwright.DataError, match="changed on disk"):
        document.tensor("w").numpy()
    with pytest.raises(netwright.FileChangedError):
        document.save()
    with pytest.raises(netwright.DataError, match="changed on disk"):
        document.save(tmp_path / "other.onnx")
    assert files(tmp_path) == {"m.onnx": theirs}


@pytest.mark.parametrize("location", ["weights.bin", "data/weights.bin"])
def test_unedited_save_as_copies_the_data_file(tmp_path, location):
    path = save_external(weighty(), tmp_path / "from" / "m.onnx", location)
    (tmp_path / "to").mkdir()
    netwright.open(path).save(tmp_path / "to" / "m.onnx")
    assert files(tmp_path / "to") == files(tmp_path / "from")


def test_save_as_never_touches_another_data_file_of_the_same_name(external, tmp_path):
    other = save_external(weighty(seed=1), tmp_path / "to" / "other.onnx")
    before = files(other.parent)
    netwright.open(external).save(tmp_path / "to" / "m.onnx")
    assert before.items() < files(other.parent).items()
    assert np.array_equal(run(tmp_path / "to" / "m.onnx", x=X)[0], EXPECTED)


@pytest.mark.parametrize("folder", ["from", "to"])
def test_edited_save_as_outlives_the_original(external, tmp_path, folder):
    document = netwright.open(external)
    edit(document)
    document.save(tmp_path / folder / "new.onnx")
    external.unlink()
    (external.parent / "weights.bin").unlink()
    document.undo()
    document.save()
    assert np.array_equal(run(tmp_path / folder / "new.onnx", x=X)[0], EXPECTED)


def test_edited_save_as_leaves_replaced_weights_behind(external, tmp_path):
    document = netwright.open(external)
    secret = document.tensor("c").tobytes()
    document.set_attribute("constant", "value", np.zeros(2048, np.float32))
    document.save(tmp_path / "to" / "m.onnx")
    assert not any(secret in content for content in files(tmp_path / "to").values())


def test_a_change_to_the_graph_does_not_rewrite_the_weights(external):
    before = (external.parent / "weights.bin").stat()
    document = netwright.open(external)
    edit(document)
    document.save()
    after = (external.parent / "weights.bin").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert sorted(files(external.parent)) == ["m.onnx", "weights.bin"]


def test_repeated_saves_do_not_pile_up_and_can_be_undone(external):
    before = files(external.parent)
    document = netwright.open(external)
    results = []
    for number in range(4):
        document.set_attribute("constant", "value", np.full(2048, number, np.float32))
        document.save()
        results.append(run(external, x=X)[0])
        assert len(files(external.parent)) == 3
    for expected in reversed(results[:-1]):
        document.undo()
        document.save()
        assert np.array_equal(run(external, x=X)[0], expected)
    document.undo()
    document.save()
    assert files(external.parent) == before


def test_a_model_cannot_be_saved_over_its_own_weights(external):
    with pytest.raises(netwright.SaveError, match="holds this model's weights"):
        netwright.open(external).save(external.parent / "weights.bin")


def test_dump_inlines_external_weights(external):
    assert np.array_equal(run(netwright.open(external).dump(), x=X)[0], EXPECTED)


def test_converting_out_and_in_again(single, tmp_path):
    original = single.read_bytes()
    document = netwright.open(single)
    document.save(external_data=True)
    assert single.stat().st_size < 1000
    assert np.array_equal(run(single, x=X)[0], EXPECTED)
    document.save(external_data=False)
    assert files(tmp_path) == {"m.onnx": original}


def test_a_model_too_large_for_one_file_gets_external_data(single, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "MAX_FILE_SIZE", 10_000)
    document = netwright.open(single)
    with pytest.raises(netwright.SaveError, match="2 GiB"):
        document.dump()
    document.save(tmp_path / "big.onnx")
    assert document.origin.data_files == ["big.onnx.data"]
    assert np.array_equal(run(tmp_path / "big.onnx", x=X)[0], EXPECTED)


def test_a_cache_of_links_opens_and_is_not_written_through(external, tmp_path):
    snapshot = tmp_path / "models--someone--model" / "snapshot"
    snapshot.mkdir(parents=True)
    for name, blob in ("m.onnx", "1f"), ("weights.bin", "2e"):
        (snapshot / name).symlink_to((external.parent / name).rename(external.parent / blob))
    blobs = files(external.parent)
    document = netwright.open(snapshot / "m.onnx")
    edit(document)
    with pytest.raises(netwright.SaveError, match="download cache"):
        document.save()
    assert (snapshot / "m.onnx").is_symlink()
    document.save(snapshot / "m.onnx")
    assert files(external.parent) == blobs
    assert np.array_equal(run(netwright.open(snapshot / "m.onnx").dump(), x=X)[0], EXPECTED)


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 100)], ids=["missing", "short"])
def test_lost_weights_are_named_and_not_saved_as_if_they_were_there(external, tmp_path, damage):
    damage(external.parent / "weights.bin")
    document = netwright.open(external)
    assert len(document.graph.nodes) == 3
    with pytest.raises(netwright.DataError, match=r"weights\.bin"):
        document.tensor("w").numpy()
    with pytest.raises(netwright.DataError, match=r"weights\.bin"):
        document.save(tmp_path / "to" / "m.onnx")
    assert not files(tmp_path / "to")


@pytest.mark.parametrize("location", ["../from/weights.bin", "{from}/weights.bin", "link.bin"])
def test_data_outside_the_models_folder_is_not_read(external, tmp_path, location):
    (tmp_path / "to" / "link.bin").symlink_to(external.parent / "weights.bin")
    model = onnx.load(external, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location.replace("{from}", str(external.parent))
    (tmp_path / "to" / "m.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(netwright.DataError, match="is not read"):
        netwright.open(tmp_path / "to" / "m.onnx").tensor("w").numpy()


def test_saving_to_and_fro_never_deletes_a_data_file_in_use(external, tmp_path):
    document, there = netwright.open(external), tmp_path / "to" / "m.onnx"
    for path in there, external, there:
        document.save(path)
    assert np.array_equal(run(there, x=X)[0], EXPECTED)


def test_a_data_file_that_an_export_names_outlives_later_saves(single, tmp_path):
    document = netwright.open(single)
    document.save(external_data=True)
    document.export(tmp_path / "m.onnx.json", external_data=True)
    document.set_tensor("w", np.zeros((4, 2048), np.float32))
    document.save()
    assert np.array_equal(run(netwright.open(tmp_path / "m.onnx.json").dump(), x=X)[0], EXPECTED)


@pytest.mark.parametrize("name", ["m.onnx", "m.onnx.data", "weights.bin"])
def test_what_someone_writes_during_a_save_is_not_overwritten_nor_relied_on(external, name):
    document = netwright.open(external)
    document.set_tensor("c", np.zeros(2048, np.float32))
    expected = files(external.parent) | {name: b"theirs"}
    with pytest.raises(netwright.SaveError, match="another program"):
        document.save(progress=lambda done: done == 1 and (external.parent / name).write_bytes(b"theirs"))
    assert files(external.parent) == expected


def test_new_weights_under_an_old_graph_are_noticed_and_never_saved(external):
    document = netwright.open(external)
    edit(document)
    (external.parent / "weights.bin").write_bytes(bytes(50_000))
    assert document.origin.changed_on_disk
    with pytest.raises(netwright.DataError, match=r"weights\.bin.*changed on disk"):
        document.save(overwrite=True)


def test_a_change_behind_a_link_is_not_overwritten_under_the_real_name(tmp_path):
    onnx.save(make_model([], [], []), tmp_path / "real.onnx")
    (tmp_path / "link.onnx").symlink_to("real.onnx")
    document = netwright.open(tmp_path / "link.onnx")
    onnx.save(weighty(), tmp_path / "real.onnx")
    with pytest.raises(netwright.FileChangedError):
        document.save(tmp_path / "real.onnx")


def test_a_loop_of_links_is_named(tmp_path):
    (tmp_path / "m.onnx").symlink_to("m.onnx")
    with pytest.raises(netwright.OpenError, match=r"m\.onnx"):
        netwright.open(tmp_path / "m.onnx")


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="only root can give a file away")
def test_a_save_by_root_keeps_the_owner(single):
    os.chown(single, 1234, 5678)
    netwright.open(single).save()
    assert (single.stat().st_uid, single.stat().st_gid) == (1234, 5678)
