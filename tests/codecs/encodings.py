"""Generated models, and the other ways in which protobuf allows them to be written."""

import struct

import numpy as np
import onnx
from google.protobuf.descriptor import FieldDescriptor
from onnx import TensorProto, helper, numpy_helper

_DTYPES = ("float32", "float64", "float16", "int64", "int32", "uint8", "uint64", "bool", "complex64", "string")
_SIZES = (0, 1, 3, 40, 1023, 1024, 1025, 2500, 4096, 17000)  # around what is left on disk, and past one buffer
_FIXED = {FieldDescriptor.TYPE_FLOAT: (5, "<f"), FieldDescriptor.TYPE_DOUBLE: (1, "<d")}
_UNKNOWN = 900


def generated_model(random):
    """A model with weights in every place and every storage. It need not be one that runs."""
    model = helper.make_model(_graph(random, "g", 2), ir_version=10, doc_string="d" * random.choice((0, 5, 5000)))
    if random.random() < 0.3:
        body = _graph(random, "f", 1)
        defaults = [helper.make_attribute("t", _tensor(random, "default"))]
        function = helper.make_function("local", "F", ["f.x"], ["f.0"], body.node, model.opset_import, [], defaults)
        model.functions.append(function)
    if random.random() < 0.2:
        model.training_info.add(algorithm=_graph(random, "train", 0)).update_binding.add(key="g.w0", value="train.0")
    helper.set_model_props(model, {"key": "value"})
    return model


def _graph(random, name, depth):
    weights = [_tensor(random, f"{name}.w{index}") for index in range(random.randrange(3))]
    names, nodes = [f"{name}.x", *(weight.name for weight in weights)], []
    for index in range(random.randrange(1, 4)):
        output = f"{name}.{index}"
        attributes = {f"a{each}": _attribute(random, f"{output}.{each}", depth) for each in range(random.randrange(3))}
        doc = "d" * random.choice((0, 0, 9, 4200))
        nodes.append(helper.make_node("Op", random.choices(names, k=2), [output], output, doc, **attributes))
        names.append(output)
    first, last, inner = (
        helper.make_tensor_value_info(each, TensorProto.FLOAT, random.choice((None, [], [2, "n", None])))
        for each in (names[0], names[-1], f"{name}.0")
    )
    graph = helper.make_graph(nodes, name, [first], [last], weights, value_info=[inner] * (len(nodes) > 1))
    if random.random() < 0.2:
        graph.sparse_initializer.append(_sparse(random, f"{name}.sparse"))
    return graph


def _attribute(random, name, depth):
    count = random.choice((1, 3, 1500))
    makers = [
        lambda: -7,
        lambda: 0.5,
        lambda: "text" * count,
        lambda: list(range(-1, count)),
        lambda: [0.25] * count,
        lambda: ["item"] * count,
        lambda: _tensor(random, name),
        lambda: [_tensor(random, name), _tensor(random, "")],
        lambda: _sparse(random, name),
        lambda: helper.make_sequence_type_proto(helper.make_tensor_type_proto(TensorProto.INT8, [1, "n"])),
    ]
    if depth:
        makers += [lambda: _graph(random, name, depth - 1), lambda: [_graph(random, name, 0)]]
    return random.choice(makers)()


def _tensor(random, name):
    dtype, size, raw = random.choice(_DTYPES), random.choice(_SIZES), random.random() < 0.6
    values = (np.arange(size if raw and dtype != "string" else min(size, 2500)) + random.randrange(99)) % 200
    if dtype == "string":
        return helper.make_tensor(name, TensorProto.STRING, values.shape, values.astype(bytes).tolist())
    values = values.astype(dtype)
    if raw:
        return numpy_helper.from_array(values.reshape(1, -1) if size else values, name)
    return helper.make_tensor(name, helper.np_dtype_to_tensor_dtype(values.dtype), values.shape, values)


def _sparse(random, name):
    count = random.choice((1, 1200))
    values = numpy_helper.from_array(np.arange(count, dtype=np.float32), name)
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.arange(count) * 2), [2, count])


def varint(number, padding=0):
    number &= (1 << 64) - 1
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    groups = (groups + [0] * padding)[:10]
    return bytes(group | 0x80 for group in groups[:-1]) + bytes(groups[-1:])


def reencoded(message, random):
    """`message` with its fields in any order, lists packed or not, numbers padded, messages in two parts, singular
    fields stated twice, and unknown fields of every type. Protobuf reads it as the same message."""
    return b"".join(_fields(message, random))


def _fields(message, random):
    queues = [_occurrences(field, value, random) for field, value in message.ListFields()]
    if random.random() < 0.1:
        queues.append([_unknown(random)])
    turns = [index for index, queue in enumerate(queues) for _ in queue]
    if random.random() < 0.5:
        random.shuffle(turns)
    pending = [iter(queue) for queue in queues]
    return [next(pending[index]) for index in turns]


def _occurrences(field, value, random):
    def delimited(body):
        return _head(field.number, 2, random) + varint(len(body), random.choice((0, 0, 0, 2))) + body

    items = list(value) if field.is_repeated else [value]
    if field.type == FieldDescriptor.TYPE_MESSAGE:
        if field.is_repeated or random.random() < 0.8:
            return [delimited(reencoded(item, random)) for item in items]
        parts = _fields(value, random)
        cut = random.randint(0, len(parts))
        return [delimited(b"".join(parts[:cut])), delimited(b"".join(parts[cut:]))]
    stated_twice = not field.is_repeated and random.random() < 0.1
    if field.type in (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES):
        overruled = [b"x" * random.choice((1, 4500))] * stated_twice
        return [delimited(item.encode() if isinstance(item, str) else item) for item in overruled + items]
    wire_type, layout = _FIXED.get(field.type, (0, ""))
    padding = random.choice((0, 0, 0, 1))
    numbers = [struct.pack(layout, item) if layout else varint(item, padding) for item in [1] * stated_twice + items]
    head = _head(field.number, wire_type, random)
    if not field.is_repeated:
        return [head + number for number in numbers]
    cut = random.choice((0, len(numbers), random.randint(0, len(numbers))))
    runs = [run for run in (numbers[:cut], numbers[cut:]) if run]
    return [delimited(b"".join(run)) if random.random() < 0.6 else head + head.join(run) for run in runs]


def _head(number, wire_type, random):
    return varint(number << 3 | wire_type, random.choice((0, 0, 0, 0, 1)))


def _unknown(random):
    filler = varint(_UNKNOWN << 3 | 2) + varint(size := random.choice((0, 7, 5000))) + bytes(size)
    group = varint(_UNKNOWN << 3 | 3) + filler + varint(_UNKNOWN << 3 | 4)
    numbers = [varint(_UNKNOWN << 3 | wire_type) + bytes(size) for wire_type, size in ((0, 1), (1, 8), (5, 4))]
    return random.choice([filler, group, *numbers])


def understood(data):
    """What protobuf makes of `data`, without the fields that it does not know."""
    model = onnx.ModelProto.FromString(data)
    model.DiscardUnknownFields()
    return model
