"""The history as a Python script. All that comes from the model stands in it as a literal."""

from __future__ import annotations

import base64
import inspect
import math
from pathlib import Path
from typing import Any

import numpy as np

from netwright.api import weights
from netwright.api.clips import Clip
from netwright.api.document import Document
from netwright.api.recipes import calls_in_effect, plain_elements
from netwright.codecs.npy import plain_dtype
from netwright.edits import arguments, references
from netwright.edits.history import Call
from netwright.errors import RecipeError
from netwright.graph import ArrayTensor, Kind, Tensor, numpy_dtype
from netwright.progress import ignore_progress
from netwright.text import byte_size

_MOST_EMBEDDED = 16 << 20
_MAIN_GRAPH = {"main_graph": True}


def write(document: Document, tensors: Path | None) -> str:
    script = _Script(tensors is not None)
    lines = [script.line(call) for call in calls_in_effect(document.history)]
    maker, given = document.opened_as
    start = [f"model = netwright.{maker}({', '.join(map(repr, given))})"]
    if tensors and script.stored:
        weights.write_npz(tensors, script.stored, ignore_progress)
        start.append(f"tensors = np.load({str(tensors)!r})")
    source = Path(given[0]) if maker == "open" else Path("model.onnx")
    result = source.with_name(f"{source.stem}_edited{source.suffix}")
    return "\n".join([*sorted(script.imports), "", *start, *lines, f"model.save({str(result)!r})", ""])


class _Script:
    def __init__(self, has_file: bool) -> None:
        self._has_file = has_file
        self._embedded = 0
        self.stored: dict[str, Tensor] = {}
        self.imports = {"import netwright"}

    def line(self, call: Call) -> str:
        """Arguments go by position for as long as none has been skipped."""
        formal = list(inspect.signature(getattr(Document, call.command)).parameters.values())[1:]
        given = {
            name: data
            for name, data in call.arguments.items()
            if (name, data) != ("graph", _MAIN_GRAPH) and data is not None
        }
        words = []
        for parameter in formal:
            required = parameter.default is parameter.empty and parameter.name in call.arguments
            if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD or not (required or parameter.name in given):
                break
            words.append(self._spell(given.pop(parameter.name, None)))
        words += (f"{name}={self._spell(data)}" for name, data in given.items())
        return f"model.{call.command}({', '.join(words)})"

    def _spell(self, data: Any) -> str:
        match data:
            case list():
                return f"[{', '.join(map(self._spell, data))}]"
            case float() if not math.isfinite(data):
                return f"float({str(data)!r})"
            case Tensor():
                return self._array(data)
            case Clip():
                return f"netwright.Clip.load({self._bytes(data.dump())})"
            case dict():
                return self._spell_object(data)
        return repr(data)

    def _spell_object(self, data: dict[str, Any]) -> str:
        match data:
            case {"map": items}:
                return self._spell_object({"pairs": list(items.items())})
            case {"pairs": pairs}:
                return "{" + ", ".join(f"{self._spell(key)}: {self._spell(item)}" for key, item in pairs) + "}"
            case {"array": tensor}:
                return self._array(tensor)
            case {"scalar": tensor}:
                return f"{self._array(tensor)}[()]"
            case {"bytes": tensor}:
                return self._bytes(tensor.tobytes())
            case {"float": text}:
                return f"float({text!r})"
            case {"complex": text}:
                return f"complex({text!r})"
            case {"kind": text}:
                return f"netwright.Kind.{Kind(text).name}"
            case {"type": dtype, "shape": shape}:
                return f"netwright.TensorType({dtype!r}, {None if shape is None else tuple(shape)!r})"
            case {"type": text}:
                return repr(text)
            case {arguments.UNRECORDABLE: kind}:
                raise RecipeError(f"A command was given a {kind}, which a script cannot spell.")
        return _element(data)

    def _array(self, tensor: Tensor) -> str:
        self.imports.add("import numpy as np")
        dtype = "object" if tensor.dtype == "string" else f"np.{tensor.dtype}"
        if numpy_dtype(tensor.dtype) != plain_dtype(tensor.dtype):
            self.imports.add("import ml_dtypes")
            dtype = f"ml_dtypes.{tensor.dtype}"
        items = plain_elements(tensor)
        if items is not None and tensor.size:
            return f"np.array({self._spell(np.array(items, object).reshape(tensor.shape).tolist())}, {dtype})"
        if not tensor.size:
            return f"np.zeros({tensor.shape}, {dtype})"
        if self._has_file:
            return self._store(tensor) + (f".astype({dtype})" if dtype.startswith("ml_") else "")
        self._count(tensor.nbytes)
        return f"np.frombuffer({self._base64(tensor.numpy().tobytes())}, {dtype}).reshape({tensor.shape})"

    def _bytes(self, data: bytes) -> str:
        if len(data) <= 64:
            return repr(data)
        if self._has_file:
            self.imports.add("import numpy as np")
            return f"{self._store(ArrayTensor(np.frombuffer(data, np.uint8)))}.tobytes()"
        self._count(len(data))
        return self._base64(data)

    def _store(self, tensor: Tensor) -> str:
        key = f"tensor_{len(self.stored)}"
        self.stored[key] = tensor
        return f"tensors[{key!r}]"

    def _count(self, size: int) -> None:
        self._embedded += size
        if self._embedded > _MOST_EMBEDDED:
            raise RecipeError(
                f"The edits hold over {byte_size(_MOST_EMBEDDED)} of tensors; give a .npz file to put them in."
            )

    def _base64(self, data: bytes) -> str:
        self.imports.add("import base64")
        return f"base64.b64decode({base64.b64encode(data).decode()!r})"


def _element(reference: references.Reference) -> str:
    scope = f", {_element(reference['graph'])}" if "graph" in reference else ""
    match reference:
        case {"match": _} | {"item": _} | {"node": ""}:
            pass
        case {"main_graph": _}:
            return "model.graph"
        case {"value": name}:
            return f"model.value({name!r}{scope})"
        case {"node": name}:
            return f"model.value({name!r}{scope}).producer"
        case {"subgraph": name, "of": owner}:
            return f"{_element(owner)}.attribute({name!r}).items[0]"
        case {"function": name, "domain": domain}:
            return f"model.function({name!r}, {domain!r}, {reference.get('overload', '')!r})"
    return f"model.find({reference!r})"
