"""Reads resources/operators/onnx, which says what the schemas do not. docs/operators.md describes its keys."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from netwright.ops.specs import Category
from netwright.paths import RESOURCES

Rule = dict[str, Any]


@cache
def read(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "operators" / "onnx" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def categories() -> dict[str, Category]:
    """By operator name, which means the same family in every domain that has it."""
    return {name: Category(category) for category, names in read("categories").items() for name in names.split()}


def rule_for(operator: str, version: int, attribute: str) -> Rule:
    """All the rules that apply, merged so that later ones win."""
    merged: Rule = {}
    for rule in read("attributes")["rule"]:
        if applies(rule, operator, version, attribute):
            merged |= rule
    return merged


def applies(rule: Rule, operator: str, version: int, attribute: str) -> bool:
    return (
        attribute in rule["attributes"].split()
        and version >= rule.get("since", 0)
        and any(fnmatchcase(operator, pattern) for pattern in rule.get("operators", "*").split())
    )


def takes_any_attribute(operator: str) -> bool:
    return operator in read("attributes")["take_any_attribute"].split()
