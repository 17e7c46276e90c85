import contextlib

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from netwright.graph import (
    DTYPES,
    ArrayTensor,
    Kind,
    MapType,
    OpaqueType,
    OptionalType,
    SequenceType,
    TensorType,
    format_shape,
)
from netwright.graph.dtypes import unpack
from netwright.ops import parsing
from netwright.ops.parsing import UnfitError, format_value, parse_value


@pytest.mark.parametrize(
    "text",
    [
        *("1,-2", "1 -2", "[1, -2]", "(1, -2,)", "{1; -2}", "1\n-2\n", "1,\t−2", "1\u00a0-2", "\ufeff1\uff0c-2"),
        *("[ 1 -2]", "[1. -2.]", "array([ 1, -2], dtype=int32)", "np.array([1, -2])", "torch.Size([1, -2])"),
        *("(np.int64(1), np.int64(-2))", "tensor([ 1, -2], device='cuda:0')", "+1, -0x2", "true -2e0"),
    ],
)
def test_lists_as_people_type_or_paste_them(text):
    assert parsing.parse_ints(text) == (1, -2)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        (Kind.INT, "9223372036854775807", 2**63 - 1),
        (Kind.INT, "9007199254740993.0", 2**53 + 1),
        (Kind.INTS, "3x3", (3, 3)),
        (Kind.INTS, "0,0 1,1", (0, 0, 1, 1)),
        (Kind.FLOAT, "1e-5f", 1e-5),
        (Kind.FLOAT, "np.float32(0.5)", 0.5),
        (Kind.FLOATS, "1,2,.5,0.05 -inf", (1, 2, 0.5, 0.05, -np.inf)),
        (Kind.STRING, r" \d+\xff\n", " \\d+\udcff\n"),
        (Kind.STRING, r"\xc3\xa9", "é"),
        (Kind.STRINGS, "Relu Tanh", ("Relu", "Tanh")),
        (Kind.STRINGS, "New York, it's\nRome", ("New York", "it's", "Rome")),
        (Kind.STRINGS, """['a, b', b"c", '']""", ("a, b", "c", "")),
        (Kind.STRINGS, "array(['a', 'b'], dtype='<U1')", ("a", "b")),
        (Kind.TYPES, "int64[a]; map<string, ?>", (TensorType("int64", ("a",)), MapType("string", None))),
    ],
)
def test_values(kind, text, expected):
    assert parse_value(kind, text) == expected


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        (Kind.INT, "", "nothing"),
        (Kind.INT, "1 2", "2 values"),
        (Kind.INT, "1,000", "has a comma"),
        (Kind.INT, "1e9999", "too large"),
        (Kind.FLOAT, "0,5", "decimals with a point"),
        (Kind.FLOAT, "1e999", "too large"),
        (Kind.INTS, "1,000", "one number or two"),
        (Kind.FLOATS, "0,5 1,5", "one number or two"),
        (Kind.INTS, "1,,2", "missing"),
        (Kind.INTS, "[1, 2", "not closed"),
        (Kind.INTS, "[[1], [2]]", "flat list"),
        (Kind.INTS, "[1, 2, ..., 9]", "left out"),
        (Kind.INTS, "1, two", "“two” is not an integer"),
        (Kind.STRING, r"\ud800", "no Unicode character"),
        (Kind.STRINGS, '"a, b', "not closed"),
        (Kind.STRINGS, "a,,b", "missing"),
        (Kind.TENSOR, "int4 [9]", "range of int4, -8 to 7"),
        (Kind.TENSOR, "uint8 -1", "range of uint8"),
        (Kind.TENSOR, "bool [2]", "range of bool"),
        (Kind.TENSOR, "float16 1e5", "range of float16"),
        (Kind.TENSOR, "float8_e4m3fn inf", "range of float8_e4m3fn"),
        (Kind.TENSOR, "float4_e2m1fn 7", "range of float4_e2m1fn"),
        (Kind.TENSOR, "float4_e2m1fn nan", "range of float4_e2m1fn"),
        (Kind.TENSOR, "int32 [[1], [2, 3]]", "rows differ"),
        (Kind.TENSOR, "int32 " + "[" * 100, "more than 64 axes"),
        (Kind.TYPE, "float32[1,,2]", "size is missing"),
        (Kind.TYPE, "optional<" * 50 + "bool" + ">" * 50, "too deeply"),
    ],
)
def test_a_refusal_names_the_cause(kind, text, cause):
    with pytest.raises(UnfitError, match=cause):
        parse_value(kind, text)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1x3x224x224", (1, 3, 224, 224)),
        ("1 x 3", (1, 3)),
        ("1 3", (1, 3)),
        ("[1 3]", (1, 3)),
        ("NxCxHxW", ("N", "C", "H", "W")),
        ("batchx3x?", ("batch", 3, None)),
        ("-1x3", (-1, 3)),
        ("[batch, 3, ?, ?]", ("batch", 3, None, None)),
        ("(None, 3,)", (None, 3)),
        ("max_len", ("max_len",)),
        ('["1", past + seq, max(a, b)]', ("1", "past + seq", "max(a, b)")),
    ],
)
def test_shapes(text, shape):
    assert parsing.parse_shape(text) == shape


def test_a_shape_whose_x_may_be_a_letter_is_refused():
    with pytest.raises(UnfitError, match="letter or a separator"):
        parsing.parse_shape("batchxseqx3")


_pieces = st.sampled_from([*(each.encode() for each in "\\\"',[]( \nnxub0\u00a0\u2028é"), b"\xff", b"\\x41", b"array("])
strings = (st.binary() | st.lists(_pieces).map(b"".join)).map(lambda data: data.decode(errors="surrogateescape"))
dims = st.none() | st.integers(-1, 2**63 - 1) | st.sampled_from(["n", "1", "?", "", "None", "a*(b + 1)", "f(a, b)"])
shapes = st.lists(dims, max_size=4).map(tuple)
types = st.recursive(
    st.builds(TensorType, st.sampled_from(list(DTYPES)), st.none() | shapes, st.booleans())
    | st.just(OpaqueType("a.b", "c")),
    lambda inner: (
        st.builds(SequenceType, inner | st.none())
        | st.builds(OptionalType, inner)
        | st.builds(MapType, st.just("int64"), inner)
    ),
    max_leaves=3,
)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (Kind.INTS, st.lists(st.integers(-(2**63), 2**63 - 1)).map(tuple)),
        (Kind.STRING, strings),
        (Kind.STRINGS, st.lists(strings, max_size=4).map(tuple)),
        (Kind.TYPES, st.lists(types, max_size=2).map(tuple)),
    ],
    ids=["ints", "string", "strings", "types"],
)
@settings(max_examples=150)
@given(st.data())
def test_what_is_shown_reads_back_the_same(kind, values, data):
    value = data.draw(values)
    assert format_value(kind, value).isprintable()
    assert parse_value(kind, format_value(kind, value)) == value


@given(shapes)
def test_a_shape_reads_back_from_the_picture(shape):
    assert parsing.parse_shape(format_shape(shape)) == shape


@given(st.floats(width=32))
@example(7.038530691851209e-26)  # whose shortest digits, read as a double, round to its neighbour
@example(-0.0)
def test_floats_read_back_to_the_bit(number):
    assert repr(float(np.float32(parsing.parse_float(parsing.format_float(number))))) == repr(number)


def test_floats_are_shown_short():
    assert format_value(Kind.FLOATS, tuple(np.float32([1e-5, 0.1, 1e8]).tolist())) == "1e-05, 0.1, 100000000.0"


@pytest.mark.parametrize("dtype", sorted(DTYPES.keys() - {"string", "bool"}))
@pytest.mark.parametrize("shape", [(), (1,), (0,), (2, 0, 3), (4, 1, 64)])
def test_tensors_read_back(dtype, shape):
    array = unpack(np.random.default_rng(0).bytes(4096), dtype, int(np.prod(shape))).reshape(shape)
    with np.errstate(invalid="ignore"):
        back = parsing.parse_tensor(parsing.format_tensor(ArrayTensor(array)), dtype).numpy()
        numbers = array == array
    assert (back.dtype, back.shape) == (array.dtype, shape)
    assert back[numbers].tobytes() == array[numbers].tobytes()


def test_tensors_of_strings_and_bools_read_back():
    for values in (np.array([["a b", "]"], ["", "\udcff"]], object), np.array([True, False])):
        tensor = ArrayTensor(values)
        assert parsing.parse_tensor(parsing.format_tensor(tensor), tensor.dtype).numpy().tolist() == values.tolist()


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[](),;\"'\\<>?x.-e 019\n²٣", "int8 ", "string ", "map", "np.", "array", "inf"])))
def test_any_text_is_read_or_refused_in_words(pieces):
    for kind in set(Kind) - {Kind.GRAPH, Kind.GRAPHS, Kind.UNKNOWN}:
        with contextlib.suppress(UnfitError):
            assert parse_value(kind, "".join(pieces)) is not None
