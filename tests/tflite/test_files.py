"""Opening and saving: each way in which a plain unpack and pack damages a file."""

import io
import re
import struct
import subprocess
import sys
import zipfile
from random import Random

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as fb
from flatbuffers import flexbuffers

import netwright
from netwright import Kind, ops
from netwright.analysis.problems import structural_problems
from netwright.codecs.storage import Span
from netwright.codecs.tflite import packing
from netwright.ops.tflite import schema, specs
from tests.tflite import models
from tests.tflite.models import facts, run, sample, unpacked


def renamed(data, name="a much longer name than any that it had before"):
    document = netwright.load(data)
    document.rename(document.graph.inputs[0], name)
    return document.dump()


@pytest.mark.parametrize("name", models.ALL)
def test_an_unedited_or_undone_save_is_the_same_bytes(name, tmp_path):
    (path := tmp_path / "m.tflite").write_bytes(sample(name))
    document = netwright.open(path)
    document.save()
    assert path.read_bytes() == sample(name)
    document.remove(document.graph.nodes)
    document.remove_unused()
    document.save()
    assert path.read_bytes() != sample(name)
    document.history.go_to(0)
    document.save()
    assert path.read_bytes() == sample(name)


@pytest.mark.parametrize("name", models.ALL[:-1])
def test_a_rename_changes_nothing_else(name):
    saved, expected = renamed(sample(name), "other"), facts(sample(name))
    expected["subgraphs"][0]["tensors"][unpacked(saved).subgraphs[0].inputs[0]]["name"] = b"other"
    assert facts(saved) == expected
    assert all(offset % 16 == 0 for offset in models.buffer_offsets(saved))
    if name in models.RUNNABLE:
        np.testing.assert_array_equal(run(saved), run(sample(name)))


def test_appended_files_keep_true_offsets_and_do_not_grow():
    saved = renamed(sample("classifier"))
    assert zipfile.ZipFile(io.BytesIO(saved)).read("labels.txt") == models.LABELS
    (directory,) = struct.unpack_from("<I", saved, len(saved) - 6)
    (header,) = struct.unpack_from("<I", saved, directory + 42)
    assert (saved[directory : directory + 4], saved[header : header + 4]) == (b"PK\1\2", b"PK\3\4")
    assert renamed(renamed(saved, "short")) == saved
    attached = {each.name: each for each in netwright.load(saved).attachments}
    assert (attached["labels.txt"].text(), attached["binary"].read()) == (models.LABELS.decode(), bytes(range(40)))


@pytest.mark.parametrize("tail", [models.with_labels(b""), b"\0\0\0some signature"])
def test_whatever_else_follows_the_model_is_kept_as_it_is(tail):
    assert renamed(sample("dense") + tail).endswith(tail)


def test_compiled_code_is_found_where_its_operator_says():
    saved = renamed(sample("precompiled"), "x" * 2000)
    options = flexbuffers.Loads(bytes(unpacked(saved).subgraphs[0].operators[0].customOptions))
    assert saved[options["bytecode_offset"] :][: options["bytecode_size"]] == models.BYTECODE


def test_new_data_is_stored_in_the_style_of_the_file_or_by_offset_when_it_must(monkeypatch):
    for name, limit in ("by_offset", packing.MAX_FLATBUFFER_SIZE), ("dense", 3000):
        monkeypatch.setattr(packing, "MAX_FLATBUFFER_SIZE", limit)
        document = netwright.load(sample(name))
        document.set_tensor("first", np.zeros((16, 16), np.float32))
        assert all(buffer.data is None for buffer in unpacked(document.dump()).buffers)
        np.testing.assert_allclose(run(document.dump())[0], 1 / 16, rtol=1e-6)


def test_a_field_newer_than_the_schema_is_never_lost():
    class Future:
        def Pack(self, builder: flatbuffers.Builder):
            builder.StartObject(9)
            builder.PrependInt32Slot(8, 5, 0)
            return builder.EndObject()

    model = unpacked(sample("dense"))
    model.subgraphs[0].operators[-1].builtinOptions = Future()
    document = netwright.load(data := models.packed(model))
    assert document.dump() == data
    assert any(
        "field 8 of SoftmaxOptions" in each.message for each in structural_problems(document.model, document.graph)
    )
    document.set_attribute(document.graph.nodes[-1], "beta", 2)
    with pytest.raises(netwright.SaveError, match="field 8 of SoftmaxOptions"):
        document.dump()
    document.bridge(document.graph.nodes[-1])
    assert run(document.dump())[0].shape == (2, 16)


@pytest.fixture
def values(tmp_path):
    """Those of a weight that m.tflite keeps in weights.bin."""
    model, values = unpacked(sample("dense")), np.arange(256, dtype=np.float32)
    model.externalBufferGroups = [models.made("ExternalBufferGroup", name="weights.bin")]
    model.externalBuffers = [models.made("ExternalBuffer", id=7, offset=16, length=1024)]
    model.subgraphs[0].tensors[1].buffer, model.subgraphs[0].tensors[1].externalBuffer = 0, 7
    (tmp_path / "m.tflite").write_bytes(models.packed(model))
    (tmp_path / "weights.bin").write_bytes(bytes(16) + values.tobytes())
    (tmp_path / "copy").mkdir()
    return values


def test_weights_in_other_files_are_neither_dropped_nor_mixed_with_new_ones(tmp_path, values):
    document = netwright.open(tmp_path / "m.tflite")
    (tmp_path / "weights.bin").write_bytes(bytes(2000))
    with pytest.raises(netwright.DataError, match="has changed on disk"):
        document.save()
    (tmp_path / "weights.bin").unlink()
    document = netwright.open(tmp_path / "m.tflite")
    document.save()
    with pytest.raises(netwright.DataError, match=r"weights\.bin"):
        document.save(tmp_path / "copy/m.tflite")


def test_weights_in_other_files_go_along_with_a_save(tmp_path, values):
    document = netwright.open(tmp_path / "m.tflite")
    document.rename("x", "z")
    document.save(tmp_path / "copy/m.tflite")
    assert netwright.open(tmp_path / "copy/m.tflite").tensor("first").tobytes() == values.tobytes()


def test_a_gigabyte_opens_without_reading_it_or_importing_a_runtime(tmp_path):
    model = unpacked(sample("by_offset"))
    model.subgraphs[0].tensors[3].shape, model.buffers[2].size = [1 << 28], 1 << 30
    with (path := tmp_path / "large.tflite").open("wb") as file:
        file.write(models.packed(model))
        file.truncate(model.buffers[2].offset + (1 << 30))
    script = f"""
import sys, tracemalloc, netwright.api, netwright.codecs.tflite
tracemalloc.start()
assert netwright.open({str(path)!r}).tensor("unused").tobytes(4) == bytes(4)
assert tracemalloc.get_traced_memory()[1] < 4 << 20
assert not {{"onnx", "ai_edge_litert"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_suffix_of_another_format_is_refused(tmp_path):
    with pytest.raises(netwright.SaveError, match="would not convert"):
        netwright.load(sample("dense")).save(tmp_path / "m.onnx")


def test_large_buffers_stay_on_disk():
    assert isinstance(netwright.load(sample("dense")).value("first").tensor.data, Span)


@pytest.mark.parametrize("name", models.ALL)
def test_a_damaged_file_opens_or_is_refused_in_a_sentence(name):
    random, opened = Random(name), 0
    for _ in range(80):
        data = bytearray(sample(name))
        if random.random() < 0.1:
            del data[random.randrange(8, len(data)) :]
        for _ in range(random.randint(1, 3)):
            data[random.randrange(len(data))] = random.choice([0, 1, 2, 4, 127, 255, random.randrange(256)])
        try:
            document = netwright.load(data)
        except netwright.OpenError:
            continue
        opened += 1
        assert document.dump() == data
        look_at_everything(document)
    assert opened > 10


def look_at_everything(document):
    attempts = [each.text for each in document.attachments]
    for graph in document.model.graphs():
        structural_problems(document.model, graph)
        rows = (document.tensor(value) for value in graph.values())
        attempts += (row.dequantized for row in rows if row.size < 10_000)
    attempts += [lambda: document.rename(0, "z"), lambda: netwright.load(document.dump())]
    for attempt in attempts:
        try:
            attempt()
        except netwright.Error as error:
            assert not isinstance(error, netwright.OpenError)  # noqa: PT017


def test_the_schema_is_that_of_litert():
    class Recorder:
        def __getattr__(self, method):
            return lambda *arguments: calls.append((method, *arguments))

    generated = {name.replace("_", "").lower(): each for name, each in vars(fb).items()}
    tables = [name for name, each in vars(fb).items() if hasattr(each, "GetRootAs")]
    for table in tables:
        calls = []
        getattr(fb, f"{table}Start")(Recorder())
        assert calls == [("StartObject", len(schema.fields(table)))], table
        for slot, field in enumerate(schema.fields(table)):
            if add := generated.get(f"{table}Add{field.name}".replace("_", "").lower()):
                add(Recorder(), 1)
                method, its_slot, _, default = calls[-1]
                kind = re.fullmatch(r"Prepend(\w+)Slot", method)[1].lower()
                code = field.code if not field.is_vector else ""
                assert (its_slot, schema.SCALARS.get(kind, ""), default) == (slot, code, field.default), field
            else:
                assert field.name in ("new_height", "new_width", "deprecated_tag")
    for name in [*schema.resource("schema")["enums"], *schema.resource("schema")["unions"]]:
        theirs = {number: member for member, number in vars(getattr(fb, name)).items() if member[0] != "_"}
        ours = schema.members(name) or ("NONE", *schema.variants(name)[1:])
        assert len(ours) == len(theirs)
        assert all(theirs[number].upper().endswith(member.upper()) for number, member in enumerate(ours))


def test_every_builtin_operator_has_a_spec_and_every_table_an_operator():
    names = {spec.name for spec in specs.available(())}
    assert set(schema.members("BuiltinOperator")) - names == {"CUSTOM", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES"}
    tables = {each for union in specs.OPTION_UNIONS.values() for each in schema.variants(union)}
    assert set(map(specs.options_table, names)) == tables


def test_every_option_of_every_operator_is_saved_as_it_was_set():
    document = netwright.load(sample("dense"))
    samples = {Kind.INT: 1, Kind.FLOAT: 0.5, Kind.STRING: "text"}
    for spec in ops.all_specs(document.model):
        given = {}
        for name, formal in spec.attributes.items():
            if (value := [*formal.choices][-1] if formal.choices else samples.get(formal.kind.item)) is not None:
                given[name] = (value, value) if formal.kind.is_list else value
        node = document.add_node(spec.name, ["x"][: len(spec.inputs)], attributes=given)
        assert {name: node.attribute(name).value for name in given} == given
    for node, again in zip(document.graph.nodes, netwright.load(document.dump()).graph.nodes, strict=True):
        assert again.op_type == node.op_type
        assert all(again.attribute(each.name) == each for each in node.attributes if each.kind is not Kind.GRAPH)
    codes = unpacked(document.dump()).operatorCodes
    assert all(code.deprecatedBuiltinCode == min(code.builtinCode, 127) for code in codes)
