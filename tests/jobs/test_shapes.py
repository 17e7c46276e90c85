import numpy as np
import pytest

from netwright.jobs.reports import BlockedError
from tests.jobs.judging import done, noise, op_types, parsed, same_results

FLATTENS = """g (float[n,2,3] x) => (float[n,6] y) <int64[1] zero = {0}, int64[1] rest = {-1}, float[n,2,3] r> {
    r = Relu (x)
    s = Shape (r)
    n = Gather (s, zero)
    target = Concat <axis = 0> (n, rest)
    y = Reshape (r, target) }"""


@pytest.mark.parametrize("sizes", [{"dims": {"n": 4}}, {"shapes": {"x": "4x2x3"}}])
def test_freezing_reaches_every_stored_shape(sizes):
    document = parsed(FLATTENS)
    same_results(document, {"x": noise(4, 2, 3)}, "freeze_dimensions", simplify=True, **sizes)
    assert op_types(document) == ["Relu", "Reshape"]
    assert [document.value(name).type.shape for name in "ry"] == [(4, 2, 3), (4, 6)]


def test_freezing_a_symbol_that_only_the_input_has():
    document = parsed("g (float[n,m] x) => (float[?,?] y) { y = Relu (x) }")
    done(document, "freeze_dimensions", {"m": np.int64(3)}, {"x": [2, None]})
    assert document.value("x").type.shape == document.value("y").type.shape == (2, 3)


def test_freezing_at_a_size_that_cannot_run_is_refused():
    document = parsed("g (float[n,k] x) => (float[n,2] y) { y = MatMul (x, w) }", weights={"w": noise(3, 2)})
    with pytest.raises(BlockedError, match="MatMul") as refusal:
        document.freeze_dimensions({"k": 5})
    assert refusal.value.blockers[0].node is document.node("y")
    assert not document.modified


def test_freezing_is_refused_if_the_runtime_objects_to_a_branch():
    document = parsed(
        """g (float[n,k] x, bool c) => (float[n,?] y) {
        y = If (c) <then_branch = a () => (float[n,2] p) { p = MatMul (x, w) },
                    else_branch = b () => (float[n,k] q) { q = Neg (x) }> }""",
        weights={"w": noise(3, 2000)[:, :2]},
    )
    with pytest.raises(BlockedError, match=r"every branch.*constant of “c”"):
        document.freeze_dimensions({"k": 5})
    document.input_to_initializer("c", np.array(False))
    done(document, "freeze_dimensions", {"k": 5}, simplify=True)
    assert op_types(document) == ["Neg"]


def test_writes_inferred_shapes_and_corrects_stale_ones():
    document = parsed(FLATTENS.replace("float[n,2,3] r", "float[1,2,3] r"))
    done(document, "store_shapes")
    stored = {name: str(document.value(name).declared_type) for name in ("r", "target", "y")}
    assert stored == {"r": "float32[n, 2, 3]", "target": "int64[2]", "y": "float32[n, 6]"}
    assert not document.store_shapes().changes
