"""The history as a file of JSON, and replaying it. docs/recipes.md describes the format."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from netwright.api.base import collector_paused
from netwright.api.clips import Clip
from netwright.api.document import COMMANDS, Document
from netwright.codecs.atomic import Staging, reporting_failure
from netwright.codecs.spool import detach
from netwright.codecs.storage import FileStore, Span
from netwright.codecs.stored import StoredTensor
from netwright.edits import arguments, literals
from netwright.edits.history import Call, History
from netwright.errors import CancelledError, EditError, Error, RecipeError
from netwright.graph import DTYPES, SparseTensor, Tensor
from netwright.graph.dtypes import packed_size
from netwright.graph.tensor import packed_blocks
from netwright.ops.parsing import format_elements
from netwright.progress import Progress, ignore_progress
from netwright.text import printable, quoted, shorten

FORMAT, VERSION = "netwright recipe", 1
MOST_INLINE = 256  # elements

_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError)


def calls_in_effect(history: History) -> list[Call]:
    steps = history.steps[: history.position]
    for step in steps:
        if sum(call.size for call in step.calls) != len(step.primitives):
            raise RecipeError(f"The step {quoted(step.label)} was not made of commands, so it cannot be replayed.")
    return [call for step in steps for call in step.calls if call.size]


def plain_elements(tensor: Tensor) -> list[Any] | None:
    """The elements of a small tensor as Python's, in the fewest digits; None if they are better kept as bytes."""
    if tensor.dtype == "string":
        return list(tensor.elements(0, tensor.size))
    if tensor.dtype not in DTYPES or DTYPES[tensor.dtype].family == "complex" or tensor.size > MOST_INLINE:
        return None
    flat = tensor.elements(0, tensor.size)
    items = [float(word) for word in format_elements(flat)] if DTYPES[tensor.dtype].family == "float" else flat.tolist()
    exact = literals.tensor_from(items, tensor.dtype).tobytes() == tensor.tobytes()  # a NaN can have a payload
    return items if exact else None


def save(history: History, path: Path, progress: Progress = ignore_progress) -> None:
    calls = calls_in_effect(history)
    writer = _Writer()
    steps = [
        {"label": call.label, "command": call.command, "arguments": writer.plain(call.arguments)}
        | ({"replaces": call.saw} if call.saw else {})
        for call in calls
    ]
    recipe: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    with reporting_failure(path), Staging() as staging:
        if writer.blobs:
            recipe["data"] = f"{path.name}.data"
            with staging.create(path.with_name(recipe["data"]), like=path) as file:
                writer.write_blobs(file, progress)
        with staging.create(path, like=path) as file:
            file.write(_pretty(recipe, steps).encode(errors="backslashreplace"))  # a surrogate, as JSON spells it
        staging.commit()


def _pretty(header: dict[str, Any], steps: list[dict[str, Any]]) -> str:
    """A line for each argument, where `indent` would take one for each number."""

    def block(items: dict[str, Any], indent: str) -> str:
        lines = [
            f"{indent}  {json.dumps(key)}: "
            + (block(item, indent + "  ") if key == "arguments" and item else json.dumps(item, ensure_ascii=False))
            for key, item in items.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    listed = ",".join(f"\n    {block(step, '    ')}" for step in steps)
    return block(header, "").removesuffix("\n}") + f',\n  "steps": [{listed}\n  ]\n}}\n'


class _Writer:
    def __init__(self) -> None:
        self.blobs: list[tuple[dict[str, Any], Iterable[bytes]]] = []
        """Each with the object that is to say where it is."""

    def plain(self, data: Any) -> Any:
        match data:
            case list():
                return [self.plain(item) for item in data]
            case {arguments.UNRECORDABLE: str(kind)} if len(data) == 1:
                raise RecipeError(f"A command was given a {kind}, which a recipe cannot hold.")
            case dict():
                return {key: self.plain(item) for key, item in data.items()}
            case SparseTensor():
                return {"sparse": self.plain([data.values, data.indices]), "shape": list(data.shape)}
            case Tensor():
                head = {"tensor": data.dtype, "shape": list(data.shape)}
                if (items := plain_elements(data)) is None:
                    return self._blob(head, packed_blocks(data))
                return head | {
                    "values": [
                        str(each) if isinstance(each, float) and not math.isfinite(each) else each for each in items
                    ]
                }
            case Clip():
                return self._blob({"clip": True}, [data.dump()])
        return data

    def _blob(self, head: dict[str, Any], blocks: Iterable[bytes]) -> dict[str, Any]:
        self.blobs.append((head, blocks))
        return head

    def write_blobs(self, file: BinaryIO, progress: Progress) -> None:
        for done, (head, blocks) in enumerate(self.blobs):
            start, digest = file.tell(), hashlib.sha256()
            for block in blocks:
                progress(done / len(self.blobs))
                file.write(block)
                digest.update(block)
            head |= {"offset": start, "length": file.tell() - start, "sha256": digest.hexdigest()}


def apply(document: Document, path: Path, progress: Progress) -> None:
    with collector_paused(), document.history.transaction(f"Apply {quoted(path.name)}", progress):
        document.history.attendant.run(lambda: _replay_all(document, path))


def _replay_all(document: Document, path: Path) -> None:
    recipe = _read(path)
    reader = _Reader(path, recipe.get("data"))
    for number, step in enumerate(document.history.through(recipe["steps"]), 1):
        try:
            _replay(document, reader, step)
        except CancelledError:
            raise
        except Error as error:
            raise RecipeError(f"{_place(path, number, step)} does not fit: {error}") from error
        except _MALFORMED as error:
            cause = shorten(printable(re.sub(r"^\w+\.(?=\w+\(\))", "", str(error))), 120)
            raise RecipeError(f"{_place(path, number, step)} is malformed: {cause}.") from error


def _place(path: Path, number: int, step: Any) -> str:
    label = step.get("label") or step.get("command") if isinstance(step, dict) else None
    gloss = f" ({shorten(printable(label), 100)})" if label and isinstance(label, str) else ""
    return f"Step {number} of {quoted(path.name)}{gloss}"


def _read(path: Path) -> dict[str, Any]:
    name = quoted(path.name)
    try:
        recipe = json.loads(path.read_bytes())
    except OSError as error:
        raise RecipeError(f"Cannot open {name}: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        raise RecipeError(
            f"{name} is not valid JSON: {error.msg}, at line {error.lineno}, column {error.colno}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise RecipeError(f"{name} is not a recipe, which is JSON in UTF-8.") from error
    if not isinstance(recipe, dict) or recipe.get("format") != FORMAT or not isinstance(recipe.get("steps"), list):
        raise RecipeError(f'{name} is not a recipe, which has "format": "{FORMAT}" and a list of "steps".')
    if recipe.get("version") != VERSION:
        version = shorten(json.dumps(recipe.get("version")), 20)
        raise RecipeError(f"{name} is a recipe of version {version}, and this Netwright reads version {VERSION}.")
    return recipe


def _replay(document: Document, reader: _Reader, step: Any) -> None:
    if not isinstance(step, dict) or not isinstance(step.get("arguments", {}), dict):
        raise ValueError("it is not an object with a command and its arguments")
    if stray := step.keys() - {"label", "command", "arguments", "replaces"}:
        raise ValueError(f"it has the unknown key {quoted(min(stray))}")
    if step.get("command") not in COMMANDS:
        raise EditError(f"There is no command {quoted(str(step.get('command')))}.")
    given = {
        name: arguments.decode(document.model, reader.whole(data)) for name, data in step.get("arguments", {}).items()
    }
    with document.history.transaction() as done:
        getattr(document, step["command"])(**given)
    saw = {name: found for call in done.calls for name, found in call.saw.items()}
    for name, expected in step.get("replaces", {}).items():
        if saw.get(name, expected) != expected:
            raise EditError(
                f"{quoted(name)} is not the weight that the recipe replaced: "
                f"it is {printable(saw[name])}, not {printable(expected)}."
            )


class _Reader:
    def __init__(self, recipe: Path, data_name: object) -> None:
        self._recipe = recipe
        self._data_name = data_name

    def whole(self, data: Any) -> Any:
        """`data` with its tensors and clips made."""
        match data:
            case list():
                return [self.whole(item) for item in data]
            case {"map": dict(items)}:
                return {"map": {key: self.whole(item) for key, item in items.items()}}
            case {"tensor": str(dtype), "shape": list(shape), "values": list(items)}:
                if literals.dtype_named(dtype) != "string":
                    items = [float(each) if each in ("inf", "-inf", "nan") else each for each in items]
                with literals.refusing("A tensor is malformed"):
                    return literals.tensor_from(np.array(items, object).reshape(_checked(shape)), dtype)
            case {"tensor": str(dtype), "shape": list(shape)}:
                span = self._span(data)
                if literals.dtype_named(dtype) == "string" or len(span) != packed_size(
                    dtype, math.prod(_checked(shape))
                ):
                    raise ValueError("a tensor's length is not what its shape needs")
                return StoredTensor(dtype, _checked(shape), span)
            case {"sparse": [values, indices], "shape": list(shape)}:
                parts = self.whole([values, indices])
                if not all(isinstance(part, Tensor) for part in parts):
                    raise ValueError("a sparse tensor is made of two tensors")
                return SparseTensor(parts[0], parts[1], _checked(shape))
            case {"clip": True}:
                return Clip.load(self._span(data).read())
            case dict():
                return {key: self.whole(item) for key, item in data.items()}
        return data

    def _span(self, place: dict[str, Any]) -> Span:
        """A copy, so that the model does not depend on the recipe's files."""
        name = self._data_name
        if not isinstance(name, str) or re.search(r"[/\\:\0]", name):
            raise EditError("The recipe's data must be a file beside it.")
        try:
            store = FileStore(self._recipe.parent / name)
        except OSError as error:
            raise EditError(
                f"Cannot read {quoted(name)}, which belongs beside the recipe: {error.strerror}."
            ) from error
        offset, length = _checked([place["offset"], place["length"]])
        span, digest = Span(store, offset, length), hashlib.sha256()
        for block in span.blocks() if offset + length <= store.size else ():
            digest.update(block)
        if digest.hexdigest() != place["sha256"] or offset + length > store.size:
            raise EditError(f"{quoted(name)} does not hold the data that was saved with the recipe.")
        if length < 1 << 20:
            return Span.of(span.read())
        detach([span])
        return span


def _checked(sizes: list[Any]) -> tuple[int, ...]:
    if not all(type(size) is int and size >= 0 for size in sizes):
        raise ValueError("sizes are whole numbers from 0 up")
    return tuple(sizes)
