"""The syntax of a query: steps between `>`, each made of terms that must all hold."""

import re
from typing import NamedTuple

from netwright.errors import Error
from netwright.text import quoted

EXAMPLES = {
    "name": "name:q_proj",
    "op": "op:Conv",
    "attr": "attr:axis=1",
    "dtype": "dtype:int8",
    "shape": "shape:1x3x*x*",
    "is": "is:weight",
}
"""By prefix."""

_TOKEN = re.compile(r'>|(?:"[^"]*"?|\\.|\[[^\]]*\]|\(\?P?<\w*>?|[^\s>])+')


class QueryError(Error):
    """The query is unfinished, or cannot be searched for."""


class Term(NamedTuple):
    prefix: str
    """Empty for a plain word."""
    text: str
    literal: bool = False
    """Whether it stood in quotes, and so is no pattern."""


def parse(query: str) -> list[list[Term]]:
    """The steps of a chain, of which a query without `>` has one and a blank query none."""
    steps: list[list[Term]] = [[]]
    for token in _TOKEN.findall(query):
        if token == ">":
            steps.append([])
        else:
            steps[-1].append(_term(token))
    if steps == [[]]:
        return []
    if not all(steps):
        raise QueryError("A chain needs an operator on each side of “>”, as in MatMul > Add.")
    return steps


def _term(token: str) -> Term:
    prefix, colon, text = token.partition(":")
    prefix = prefix.lower()
    if not colon or prefix not in EXAMPLES:
        prefix, text = "", token
    if text.count('"') % 2:
        raise QueryError("A closing quotation mark is missing.")
    term = Term(prefix, text.replace('"', ""), '"' in text)
    if not term.text:
        raise QueryError(
            f"Type something after {quoted(token)}, as in {EXAMPLES[prefix]}." if prefix else "The quotes are empty."
        )
    return term
