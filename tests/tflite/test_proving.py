import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

import netwright
from tests.tflite import models


def judged(data, inputs):
    """Every tensor of LiteRT's own run, by name, and the outputs."""
    interpreter = Interpreter(model_content=data, experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    for detail, array in zip(interpreter.get_input_details(), inputs.values(), strict=True):
        interpreter.set_tensor(detail["index"], array)
    interpreter.invoke()
    rows = {each["name"]: each["index"] for each in interpreter.get_tensor_details()}
    return lambda name: interpreter.get_tensor(rows[name])


pytestmark = pytest.mark.filterwarnings("ignore:.*experimental_preserve_all_tensors")


@pytest.mark.parametrize(("make", "inner"), [(models.dense, "t"), (models.loops, "doubled"), (models.stateful, "old")])
def test_outputs_and_inner_values_are_litert_s(make, inner):
    run = netwright.load(make()).run()
    truth = judged(make(), run.inputs)
    for name in "y", inner:
        np.testing.assert_allclose(run.value(name), truth(name), atol=1e-5)
    assert run.first_non_finite() is None
    assert run.times()[run.model.value("y").producer] > 0


def test_a_size_that_may_vary_is_set():
    assert netwright.load(models.classifier()).run(dims={"image[0]": 3}).outputs["scores"].shape == (3, 3)


def test_a_changed_weight_is_found_by_the_comparison_and_the_diff(tmp_path):
    (path := tmp_path / "m.tflite").write_bytes(models.dense())
    document = netwright.open(path)
    document.set_tensor("second", document.tensor("second").numpy() * 2)
    assert [(each.subject, each.where) for each in netwright.diff(path, document).changes] == [("weight", "second")]
    document.save()
    assert document.compare().parting.node is document.value("u").producer


def test_quantized_ends_are_compared_as_the_numbers_they_stand_for():
    document = netwright.load(models.classifier())
    document.strip_boundary_quantization()
    assert document.compare().close
    assert document.compare(netwright.load(models.classifier())).close
    assert netwright.load(models.classifier()).compare(document).close


def test_the_diff_sees_quantization_and_signatures():
    document = netwright.load(models.classifier())
    document.set_quantization("net/stem/conv", 0.5, 1)
    document.rename_signature("classify", "guess")
    assert list(map(str, netwright.diff(netwright.load(models.classifier()), document).changes)) == [
        "changed node: CONV_2D → net/stem/conv: quantization: 0.05 × (q − 3) → 0.5 × (q − 1)",
        "removed metadata: model: signature classify: (in0) gives (out0)",
        "added metadata: model: signature guess: (in0) gives (out0)",
    ]


def test_an_error_points_at_its_node():
    document = netwright.load(models.dense())
    document.set_tensor("second", np.ones(16), dtype="float32")
    run = document.prepare_run()
    with pytest.raises(netwright.RunError) as caught:
        run.execute()
    assert caught.value.node is document.value("u").producer
    assert run.value("t").shape == (2, 16)
