"""Small TFLite models, made and judged with LiteRT's own classes, which share nothing with our codec."""

import io
import zipfile
from functools import cache

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as fb
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers

LABELS = b"cat\ndog\nbird\n"
RESOLVERS = OpResolverType.BUILTIN, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


def made(kind, **fields):
    table = getattr(fb, f"{kind}T")()
    assert fields.keys() <= vars(table).keys()
    vars(table).update(fields)
    return table


class Builder:
    def __init__(self):
        self.model = made("Model", version=3, operatorCodes=[], subgraphs=[], buffers=[made("Buffer")], metadata=[])
        self.model.description, self.model.signatureDefs = "made by a test", []
        self.start("main")

    def start(self, name):
        self.graph = made("SubGraph", name=name, tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)

    def buffer(self, data):
        self.model.buffers.append(made("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.model.buffers) - 1

    def tensor(self, name, shape, dtype="float32", scale=None, zero=0, **fields):
        if scale is not None:
            scales = np.atleast_1d(scale).tolist()
            fields["quantization"] = made("QuantizationParameters", scale=scales, zeroPoint=[zero] * len(scales))
        number = getattr(fb.TensorType, dtype.upper())
        self.graph.tensors.append(made("Tensor", name=name, shape=list(shape), type=number, hasRank=True, **fields))
        return len(self.graph.tensors) - 1

    def input(self, *arguments, **fields):
        self.graph.inputs.append(self.tensor(*arguments, **fields))
        return self.graph.inputs[-1]

    def constant(self, name, values, **fields):
        return self.tensor(name, values.shape, values.dtype.name, buffer=self.buffer(values.tobytes()), **fields)

    def op(self, name, inputs, outputs, table=None, custom=None, **options):
        number = getattr(fb.BuiltinOperator, name, fb.BuiltinOperator.CUSTOM)
        key = number, name if custom is not None else None
        known = [(code.builtinCode, code.customCode) for code in self.model.operatorCodes]
        if key not in known:
            code = made("OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127), customCode=key[1])
            self.model.operatorCodes.append(code)
        operator = made("Operator", opcodeIndex=[*known, key].index(key), inputs=inputs, outputs=outputs)
        operator.customOptions = custom and list(custom)
        if table:
            operator.builtinOptionsType, operator.builtinOptions = (
                getattr(fb.BuiltinOptions, table),
                made(table, **options),
            )
        self.graph.operators.append(operator)
        return outputs[0] if outputs else None

    def finish(self, *outputs, signature=None):
        self.graph.outputs = list(outputs)
        if signature:
            sides = {
                side: [
                    made("TensorMap", name=f"{side[:-4]}{at}", tensorIndex=index) for at, index in enumerate(indices)
                ]
                for side, indices in (("inputs", self.graph.inputs), ("outputs", outputs))
            }
            index = len(self.model.subgraphs) - 1
            self.model.signatureDefs.append(made("SignatureDef", signatureKey=signature, subgraphIndex=index, **sides))
        return self

    def metadata(self, name, data):
        self.model.metadata.append(made("Metadata", name=name, buffer=self.buffer(data)))


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def unpacked(data):
    return fb.ModelT.InitFromPackedBuf(data, 0)


def with_labels(data):
    """As the metadata tools append them, with offsets that count from the start of the file."""
    file = io.BytesIO(data)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(zipfile.ZipInfo("labels.txt"), LABELS)
    return file.getvalue()


def stored_by_offset(data):
    """The style of models above 2 GiB."""
    model = unpacked(data)
    moved = [(buffer, bytes(buffer.data)) for buffer in model.buffers if buffer.data is not None]
    for buffer, content in moved:
        buffer.data, buffer.offset, buffer.size = None, 2, len(content)
    size, tail = len(packed(model)), b""
    for buffer, content in moved:
        tail += bytes(-(size + len(tail)) % 16)
        buffer.offset = size + len(tail)
        tail += content
    return packed(model) + tail


def _random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def classifier():
    """Float at the boundary and int8 inside, with a batch that may vary."""
    b = Builder()

    def flowing(name, shape, dtype="int8", scale=0.05, zero=3):
        return b.tensor(name, shape, dtype, scale, zero, shapeSignature=[-1, *shape[1:]])

    image = b.input("image", [1, 8, 8, 3], shapeSignature=[-1, 8, 8, 3])
    x = b.op("QUANTIZE", [image], [flowing("quantized", [1, 8, 8, 3], scale=0.03, zero=-2)])
    scales = np.linspace(0.002, 0.005, 12, dtype=np.float32)
    weights = b.constant("net/stem/filter", (_random(12, 3, 3, 3) * 30).astype(np.int8), scale=scales)
    bias = b.constant("net/stem/bias", np.arange(12, dtype=np.int32), scale=scales * np.float32(0.03))
    options = {"strideW": 1, "strideH": 1, "fusedActivationFunction": fb.ActivationFunctionType.RELU}
    x = b.op("CONV_2D", [x, weights, bias], [flowing("net/stem/conv", [1, 8, 8, 12])], "Conv2DOptions", **options)
    axes = b.constant("net/stem/axes", np.int32([1, 2]))
    x = b.op("MEAN", [x, axes], [flowing("net/stem/features", [1, 12], scale=0.005)], "ReducerOptions")
    weights = b.constant("net/head/weights", (_random(3, 12, seed=1) * 30).astype(np.int8), scale=0.01)
    x = b.op(
        "FULLY_CONNECTED", [x, weights, -1], [flowing("net/head/logits", [1, 3], scale=0.005)], "FullyConnectedOptions"
    )
    b.finish(b.op("DEQUANTIZE", [x], [flowing("scores", [1, 3], "float32", None)]), signature="classify")
    b.metadata("min_runtime_version", b"1.14.0".ljust(16, b"\0"))
    b.metadata("binary", bytes(range(40)))
    b.model.metadataBuffer = [len(b.model.buffers) - 1]
    return with_labels(packed(b.model))


def dense():
    """Two weights share a buffer, one is unused, and a tensor has no name."""
    b = Builder()
    x = b.input("x", [2, 16])
    first = b.constant("first", _random(16, 16))
    second = b.tensor("second", [16, 16], buffer=b.graph.tensors[first].buffer)
    b.constant("unused", np.full(500, 7.25, np.float32))
    x = b.op("FULLY_CONNECTED", [x, first, -1], [b.tensor(None, [2, 16])], "FullyConnectedOptions")
    x = b.op("TANH", [x], [b.tensor("t", [2, 16])])
    x = b.op("FULLY_CONNECTED", [x, second, -1], [b.tensor("u", [2, 16])], "FullyConnectedOptions")
    b.finish(b.op("SOFTMAX", [x], [b.tensor("y", [2, 16])], "SoftmaxOptions", beta=1.0), signature="run")
    return packed(b.model)


def loops():
    """Two loops with bodies of their own and one condition between them, and a second signature."""
    b = Builder()
    x = b.input("x", [1])
    for name, body in ("doubled", 2), ("y", 3):
        x = b.op("WHILE", [x], [b.tensor(name, [1])], "WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=body)
    b.finish(x, signature="loop").start("below")
    limit = b.constant("limit", np.float32([100]))
    b.finish(b.op("LESS", [b.input("x", [1]), limit], [b.tensor("more", [1], "bool")]))
    for name, signature in ("double", None), ("square", None), ("other", "twice"):
        b.start(name)
        size = b.op("ABS", [b.input("x", [1])], [b.tensor("size", [1])])
        b.finish(
            b.op("ADD", [size, b.constant("step", np.float32([9]))], [b.tensor("sum", [1])], "AddOptions"),
            signature=signature,
        )
    return packed(b.model)


def stateful():
    """A variable that a first call fills, and each call doubles."""
    b = Builder()

    def handle():
        return b.op("VAR_HANDLE", [], [b.tensor("handle", [], "resource")], "VarHandleOptions", sharedName="v")

    b.op("CALL_ONCE", [], [], "CallOnceOptions", initSubgraphIndex=1)
    variable = handle()
    old = b.op("READ_VARIABLE", [variable], [b.tensor("old", [2])])
    b.op("ASSIGN_VARIABLE", [variable, b.op("ADD", [old, old], [b.tensor("new", [2])], "AddOptions")], [])
    b.finish(b.op("MUL", [old, b.input("x", [2])], [b.tensor("y", [2])], "MulOptions")).start("init")
    b.op("ASSIGN_VARIABLE", [handle(), b.constant("start", np.float32([1, 2]))], [])
    return packed(b.model)


SPARSE = np.float32([[1, 2, 0, 0], [0, 0, 0, 0], [0, 3, 4, 5]])


def sparse():
    """In blocks of 1×2."""
    b = Builder()
    vectors = {"arraySegments": [0, 1, 1, 3], "arrayIndices": [0, 0, 1]}
    columns = {name: made("Uint8Vector", values=values) for name, values in vectors.items()}
    levels = [made("DimensionMetadata", denseSize=size) for size in (3, 2)]
    levels.insert(1, made("DimensionMetadata", format=1, arraySegmentsType=3, arrayIndicesType=3, **columns))
    sparsity = made("SparsityParameters", traversalOrder=[0, 1, 2], blockMap=[1], dimMetadata=levels)
    weights = b.tensor("w", [3, 4], buffer=b.buffer(np.float32([1, 2, 0, 3, 4, 5]).tobytes()), sparsity=sparsity)
    full = b.op("DENSIFY", [weights], [b.tensor("full", [3, 4])])
    return packed(b.finish(b.op("ADD", [b.input("x", [3, 4]), full], [b.tensor("y", [3, 4])], "AddOptions")).model)


BLOCK_SCALES = np.float16([[0.5, 0.25], [2, 1]])
NIBBLES = np.arange(128).reshape(2, 64) % 16 - 8


def blockwise():
    b = Builder()
    b.constant("unused", np.float32([1]))
    x = b.input("x", [1, 64])
    details = made("BlockwiseQuantization", scales=b.constant("scales", BLOCK_SCALES), zeroPoints=-1, blockSize=32)
    data = ((NIBBLES.ravel()[::2] & 15) | (NIBBLES.ravel()[1::2] & 15) << 4).astype(np.uint8).tobytes()
    quantization = made("QuantizationParameters", detailsType=2, details=details)
    weights = b.tensor("w", [2, 64], "int4", buffer=b.buffer(data), quantization=quantization)
    y = b.op("FULLY_CONNECTED", [x, weights, -1], [b.tensor("y", [1, 2])], "FullyConnectedOptions")
    return packed(b.finish(y).model)


def custom():
    """Options as a flexbuffer and as plain bytes, a state, an intermediate, and a plan of memory."""
    b = Builder()
    flex = flexbuffers.Builder()
    with flex.Map():
        flex.Bool("exact", True)
        flex.Int("level", 3)
        flex.TypedVectorFromElements("sizes", [1, 2, 3])
        flex.Key("nested")
        flex.MapFromElements({"mode": "fast"})
    b.constant("unused", np.float32([1]))
    state = b.tensor("state", [2], isVariable=True)
    x = b.op("Plugin", [b.input("x", [2]), state], [b.tensor("t", [2])], custom=flex.Finish())
    b.graph.operators[-1].intermediates = [b.tensor("inner", [0], "int8", 0.5)]
    b.finish(b.op("Raw", [x], [b.tensor("y", [2])], custom=b"\x01\x00\x00\x00\xff"))
    b.metadata("OfflineMemoryAllocation", np.int32([1, 0, 6, -1, 0, 16, 32, -1, 48]).tobytes())
    return packed(b.model)


BYTECODE = bytes(range(256)) * 3


def precompiled():
    """Compiled code follows the flatbuffer, and the operator's options have its offset."""

    def with_offset(offset):
        b, flex = Builder(), flexbuffers.Builder(force_min_bit_width=flexbuffers.BitWidth.W64)
        flex.MapFromElements({"bytecode_offset": offset, "bytecode_size": len(BYTECODE)})
        return packed(
            b.finish(b.op("DISPATCH_OP", [b.input("x", [2])], [b.tensor("y", [2])], custom=flex.Finish())).model
        )

    return with_offset(1024).ljust(1024, b"\0") + BYTECODE


def by_offset():
    return stored_by_offset(dense())


RUNNABLE = ["classifier", "dense", "by_offset", "loops", "stateful", "sparse"]
ALL = [*RUNNABLE, "blockwise", "custom", "precompiled"]


@cache
def sample(name):
    return globals()[name]()


def run(data, feeds=None, resolver=RESOLVERS[1]):
    """The outputs of the main graph, by default on seeded inputs."""
    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    for at, each in enumerate(interpreter.get_input_details()):
        noise = _random(*each["shape"], seed=at) * (1 if each["dtype"] == np.float32 else 30)
        interpreter.set_tensor(each["index"], feeds[at] if feeds else noise.astype(each["dtype"]))
    interpreter.invoke()
    return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]


def facts(data):
    """All that the flatbuffer says, as plain data. Buffers that are stored by offset have their content instead."""

    def plain(item):
        if isinstance(item, fb.BufferT) and item.offset > 1:
            return "by offset", data[item.offset : item.offset + item.size]
        if isinstance(item, np.ndarray):
            return item.tobytes()
        if isinstance(item, list):
            return list(map(plain, item))
        return {name: plain(each) for name, each in vars(item).items()} if hasattr(item, "__dict__") else item

    return plain(unpacked(data))


def buffer_offsets(data):
    model = fb.Model.GetRootAs(data)
    buffers = map(model.Buffers, range(model.BuffersLength()))
    return [
        each.Offset() or each._tab.Vector(each._tab.Offset(4)) for each in buffers if each.Size() or each.DataLength()
    ]
