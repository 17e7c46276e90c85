import json

import numpy as np
import pytest

import netwright
from tests.jobs.judging import done, noise, outputs, parsed
from tests.models import save_external, weighty

FUNCTION = '<domain: "l", opset_import: ["" : {}]> F (i) => (o) {{ o = {} (i) }}'
FIRST = "g (float[n,3] x) => (float[n,1,3] y) { t = l.F (x)  y = Unsqueeze <axes = [1]> (t) }"
SECOND = """g (float[b,1,3] x, float[n] t) => (float[b,1,3] y) <float[3] w = {1,2,3}> {
    f = l.F (x)
    s = ReduceSum (t)
    y = Sum (f, w, s) }"""


def pair():
    return (
        parsed(FIRST + FUNCTION.format(11, "Abs"), opset=11, ir=8, imports=', "l" : 1'),
        parsed(SECOND + FUNCTION.format(18, "Neg"), imports=', "l" : 1'),
    )


@pytest.mark.parametrize("keep", [False, True])
def test_aligns_opsets_names_and_symbols(keep):
    first, second = pair()
    second.set_metadata("licence", "theirs")
    x, t, untouched = noise(2, 3), noise(5), second.dump()
    (expected,) = outputs(second, x=outputs(first, x=x)[0], t=t)
    done(first, "merge", second, {"x": "y"}, keep)
    np.testing.assert_allclose(outputs(first, x=x, t=t)[-1], expected)
    assert [value.name for value in first.graph.outputs] == (["y", "y_1"] if keep else ["y"])
    assert (first.graph.outputs[-1].type.shape, first.value("t").type.shape) == (("n", 1, 3), ("n_1",))
    assert first.model.notes.metadata == (("licence", "ours"), ("licence_1", "theirs"))
    assert second.dump() == untouched


def test_the_other_model_is_converted_if_it_is_behind():
    second = pair()[0]
    first = parsed("g (float[2,3] a) => (float[2,3] b) { b = Sin (a) }")
    done(first, "merge", second)
    np.testing.assert_allclose(outputs(first, a=noise(2, 3))[0], abs(np.sin(noise(2, 3)))[:, None], atol=1e-6)


@pytest.mark.parametrize(
    ("connections", "cause"),
    [({"t": "y"}, r"“y” is float32\[n, 1, 3\], but"), ({"q": "y"}, "no input named “q”"), (None, "say which")],
)
def test_refuses_what_does_not_fit(connections, cause):
    first, second = pair()
    with pytest.raises(netwright.EditError, match=cause):
        first.merge(second, connections)
    assert not first.modified


def test_a_recipe_holds_the_other_model_and_cannot_name_a_file(tmp_path):
    source = save_external(weighty(), tmp_path / "other" / "m.onnx")
    text = "g (float[1,4] a) => (float[1,4] b) { b = Sin (a) }"
    first, again = parsed(text), parsed(text)
    first.merge(netwright.open(source))
    for path in source.parent.iterdir():
        path.unlink()
    first.save_recipe(recipe := tmp_path / "recipe.json")
    again.apply_recipe(recipe)
    assert again.dump() == first.dump()
    data = json.loads(recipe.read_text())
    data["steps"][0]["arguments"]["other"] = str(tmp_path / "recipe.json")
    recipe.write_text(json.dumps(data))
    with pytest.raises(netwright.RecipeError, match="not str"):
        parsed(text).apply_recipe(recipe)


@pytest.mark.parametrize("external", [False, True])
def test_copying_the_weights_can_be_cancelled_and_outlasts_their_files(tmp_path, external):
    path, text = tmp_path / "other.onnx", "g (float[1,2048] a) => (float[1,2048] b) { b = MatMul (a, w) }"
    parsed(text, weights={"w": noise(2048, 2048)}).save(path, external_data=external)
    document, other = parsed("g (float[1,2048] x) => (float[1,2048] y) { y = Neg (x) }"), netwright.open(path)

    def cancel_while_copying(done):
        if 0.1 < done < 0.3:
            raise netwright.CancelledError("Cancelled.")

    with pytest.raises(netwright.CancelledError), document.step(progress=cancel_while_copying):
        document.merge(other)
    assert not document.modified
    document.merge(other)
    for each in tmp_path.iterdir():
        each.unlink()
    (found,) = outputs(document, x=noise(1, 2048))
    np.testing.assert_allclose(found, -noise(1, 2048) @ noise(2048, 2048), atol=1e-3)
