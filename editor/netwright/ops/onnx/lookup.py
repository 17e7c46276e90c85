"""Picks the version of an operator that an opset holds."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from onnx import defs

from netwright.graph import Opsets
from netwright.ops.onnx import domains
from netwright.ops.onnx.schemas import SchemaSpec
from netwright.ops.onnx.table import categories
from netwright.ops.specs import Category, OperatorSpec

_LAST_VERSION = 2**31 - 1
_ALWAYS_OFFERED = frozenset({"ai.onnx.ml", "com.microsoft"})


@lru_cache(maxsize=8192)
def find(domain: str, name: str, opsets: Opsets) -> OperatorSpec | None:
    """A domain that the model fails to import is taken at its latest version, as onnxruntime takes it."""
    domain = domains.canonical(domain)
    if not name.isascii() or domain not in domains.KNOWN or _is_plugin(name):
        return None
    latest = defs.C.schema_version_map()[domain][1] if domain in domains.STANDARD else _LAST_VERSION
    asked = domains.versions(opsets).get(domain, latest)
    version = max(0, min(asked, latest))
    if domain in domains.STANDARD and defs.has(name, version, domain):
        return SchemaSpec(defs.get_schema(name, version, domain), outdated=asked > latest)
    if domain in domains.RUNTIME:
        for schema in _runtime_schemas().get((domain, name), ()):
            if schema.since_version <= version:
                return SchemaSpec(schema, outdated=False)
    return None


def _is_plugin(name: str) -> bool:
    """onnxruntime has specs for a few TensorRT plugins, but only to pass them on, and they lag behind TensorRT's."""
    return name.endswith("_TRT")


@cache
def _runtime_schemas() -> dict[tuple[str, str], list[Any]]:
    """Newest first. Only a model with an operator that onnx lacks pays for importing onnxruntime."""
    from netwright.ops.onnx.runtime import onnxruntime

    found: dict[tuple[str, str], list[Any]] = {}
    schemas = onnxruntime.capi.onnxruntime_pybind11_state.get_all_operator_schema()
    for schema in sorted(schemas, key=lambda each: -each.since_version):
        found.setdefault((schema.domain, schema.name), []).append(schema)
    return found


def available(opsets: Opsets) -> Iterator[OperatorSpec]:
    """The operators that are not deprecated, of the imported domains and of a few common ones, by domain and name."""
    offered = _ALWAYS_OFFERED | domains.versions(opsets).keys()
    known = {(schema.domain, schema.name) for schema in defs.get_all_schemas()} | _runtime_schemas().keys()
    for domain, name in sorted(known):
        if domain in offered and (spec := find(domain, name, opsets)) and not spec.deprecated:
            yield spec


def category(domain: str, name: str) -> Category | None:
    return categories().get(name) if domains.canonical(domain) in domains.KNOWN else None
