"""What a TFLite file has no room for."""

from netwright.graph import Kind, Node, TensorType, Type
from netwright.ops.tflite import schema
from netwright.ops.tflite.specs import CUSTOM, RAW_OPTIONS
from netwright.text import quoted

UNSUPPORTED = {
    "rename node": "A TFLite operator has no name; rename its output instead.",
    **{
        f"{command} {noun}": "In TFLite only the model as a whole has a description and metadata."
        for command in ("set_doc", "set_metadata", "replace_metadata")
        for noun in ("node", "value", "graph")
    },
    "set_header": "A TFLite model has no producer, domain or version to set.",
    "set_opset": "TFLite has no opsets: each operator has a version of its own.",
    "bind": "TFLite has no names for sizes: each is a number or unknown.",
    "freeze_dimensions": "TFLite has no names for sizes; set the shape of each input instead.",
    "make_batch_dynamic": "LiteRT can resize any input; to say so in the file, set its first size to ?.",
    "convert_opset": "TFLite has no opsets: each operator has a version of its own.",
    "convert_ir_version": "TFLite has no IR version.",
    "inline_functions": "TFLite has no functions.",
    "store_shapes": "A TFLite model always stores its shapes.",
    **dict.fromkeys(("simplify", "convert_to_float16", "merge"), "This tool works only on ONNX models."),
    "keep_default": "An input of a TFLite model cannot have a default.",
    "external_data": "The weights of a TFLite model stay where they are: in its one file, at any size.",
}


def type_misfit(given: Type) -> str:
    if not isinstance(given, TensorType) or given.sparse:
        return "TFLite has only plain tensors"
    if schema.number_of("TensorType", given.dtype) is None:
        return f"TFLite has no element type {given.dtype}"
    return (
        "a size in TFLite is below 2³¹"
        if any(isinstance(size, int) and size >= 2**31 for size in given.shape or ())
        else ""
    )


def node_misfit(node: Node) -> str:
    if node.name:
        return "a TFLite operator has no name"
    if node.domain not in ("", CUSTOM) or node.overload:
        return f"an operator of TFLite is built in, or else of the domain “{CUSTOM}”"
    if not node.domain and schema.number_of("BuiltinOperator", node.op_type) is None:
        return f"it is not built in; give the domain “{CUSTOM}” to add it as a custom one"
    for each in node.attributes:
        is_bytes = each.kind is Kind.TENSOR and each.value.dtype == "uint8"
        if is_bytes and node.domain and (each.name != RAW_OPTIONS or len(node.attributes) > 1):
            return f"options that are bytes are named “{RAW_OPTIONS}”, and are all that the operator has"
        if not is_bytes and each.kind.item not in (Kind.INT, Kind.FLOAT, Kind.STRING, Kind.GRAPH):
            return f"its option {quoted(each.name)} is neither numbers, text nor bytes (uint8)"
    return ""
