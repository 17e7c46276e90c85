"""Finds and ranks what a query asks for."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from types import MappingProxyType

from netwright.analysis.search.index import KINDS, Index, Match
from netwright.analysis.search.patterns import is_pattern, items_fit, matching_pattern, shape_test
from netwright.analysis.search.query import QueryError, Term, parse
from netwright.graph import DTYPES, Model, Node, TensorType, Type, Value
from netwright.progress import Progress, ignore_progress, paced
from netwright.text import quoted

_MOST_CHAINS = 200_000
_WHOLE_SHAPE = re.compile(r"[\d*]+([x×][\d*]+)+|\[\w+(, *[\w*]+)+\]")


class _Rank(IntEnum):
    EXACT = 0
    OPERATOR_START = 1
    OPERATOR_PART = 2
    NAME_PART = 3
    CONSTANT = 4
    """Constant nodes bear the names of their scopes, and would crowd out the rest."""


_Hits = dict[int, _Rank]


def find(model: Model, query: str, types: Mapping[Value, Type] = MappingProxyType({})) -> list[Match]:
    """The matches of `query`, the best first. `types` are inferred ones. Raises `QueryError`."""
    return search(Index(model, types), query)


def search(index: Index, query: str, progress: Progress = ignore_progress) -> list[Match]:
    """Like `find`, for many queries of one model."""
    query = query.strip()
    is_awkward_name = not {" ", ">", '"'}.isdisjoint(query) and query.lower() in index.names
    steps = [[Term("name", query, literal=True)]] if is_awkward_name else parse(query)
    if len(steps) > 1:
        return _chains([_nodes_of_step(index, step, progress) for step in steps], progress)
    if not steps:
        return []
    hits = _hits_of_all(index, steps[0], progress)
    if all(term.prefix in ("dtype", "shape") for term in steps[0]):
        found = sorted(hits.keys() & index.kinds["value"])
    else:
        # A value that matches along with its node, after which it is usually named, would be the same hit twice.
        producer, rank_of = index.producers.get, hits.get
        missed = len(_Rank)
        found = sorted([at for at, rank in hits.items() if rank_of(producer(at, -1), missed) > rank])
        weak = _Rank.NAME_PART
        hits |= dict.fromkeys([at for at in index.constant_nodes if rank_of(at) is weak], _Rank.CONSTANT)
        found.sort(key=hits.__getitem__)
    return index.matches(found)


def _hits_of_all(index: Index, terms: list[Term], progress: Progress) -> _Hits:
    hits = _hits(index, terms[0], progress)
    for term in terms[1:]:
        more = _hits(index, term, progress)
        hits = {at: max(rank, more[at]) for at, rank in hits.items() if at in more}
    return hits


def _hits(index: Index, term: Term, progress: Progress) -> _Hits:
    progress(0)
    match term.prefix:
        case "name":
            return _by_name(index, term, progress)
        case "op":
            found = _by_operator(index, term, progress)
        case "attr":
            found = _by_attribute(index, term.text)
        case "dtype":
            found = _by_dtype(index, term.text.lower())
        case "shape":
            found = _by_shape(index, term.text)
        case "is":
            found = _by_kind(index, term.text.lower())
        case _:
            return _by_anything(index, term, progress)
    return dict.fromkeys(found, _Rank.EXACT)


def _by_anything(index: Index, term: Term, progress: Progress) -> _Hits:
    word = term.text.lower()
    if not term.literal and _WHOLE_SHAPE.fullmatch(word):  # which may also be part of a name, such as `conv1x1`
        return _by_name(index, term._replace(literal=True), progress) | dict.fromkeys(
            _by_shape(index, word), _Rank.EXACT
        )
    if "=" in word and (found := _by_attribute(index, word)):
        return dict.fromkeys(found, _Rank.EXACT)
    hits = _by_name(index, term, progress)
    operators = list(index.operators)
    for at in _containing(term, operators, progress, forgiving=True):
        name = operators[at]
        rank = _Rank.EXACT if name == word else _Rank.OPERATOR_START if name.startswith(word) else _Rank.OPERATOR_PART
        hits |= dict.fromkeys(index.operators[name], rank)
    if word in DTYPES:
        hits = dict.fromkeys(set(_by_dtype(index, word)) & index.kinds["value"], _Rank.NAME_PART) | hits
    if any(name == word for name, _ in index.attributes):
        hits = dict.fromkeys(_by_attribute(index, word), _Rank.NAME_PART) | hits
    return hits


def _by_name(index: Index, term: Term, progress: Progress) -> _Hits:
    word, names = term.text.lower(), index.names
    hits = dict.fromkeys(_containing(term, names, progress), _Rank.NAME_PART)
    modules = list(index.modules)
    for at in _containing(term, modules, progress, forgiving=True):
        hits |= dict.fromkeys(index.modules[modules[at]], _Rank.NAME_PART)
    if word in names:
        hits |= {at: _Rank.EXACT for at in hits if names[at] == word}
    return hits


def _containing(term: Term, texts: list[str], progress: Progress, forgiving: bool = False) -> list[int]:
    """Names can hold brackets and the like, so a pattern that is found as it stands is taken as it stands."""
    word = term.text.lower()
    found = [at for at, text in enumerate(texts) if word in text]
    if found or not is_pattern(term):
        return found
    try:
        return matching_pattern(term.text, texts, progress)
    except QueryError:
        if forgiving:
            return []
        raise


def _by_operator(index: Index, term: Term, progress: Progress) -> list[int]:
    """By the whole name, so that `Mul` never means `MatMul`."""
    if term.text == "*":
        return sorted(index.kinds["node"])
    names = list(index.operators)
    if is_pattern(term):
        return [
            at for each in matching_pattern(term.text, names, progress, True) for at in index.operators[names[each]]
        ]
    return index.operators.get(term.text.lower(), [])


def _by_attribute(index: Index, text: str) -> list[int]:
    wanted, _, value = text.lower().partition("=")
    names = {name for name, _ in index.attributes if name.startswith(wanted)}
    if wanted in names:
        names = {wanted}
    return [
        at
        for (name, items), positions in index.attributes.items()
        if name in names and (not value or (items is not None and items_fit(value, items)))
        for at in positions
    ]


def _by_dtype(index: Index, word: str) -> list[int]:
    def fits(found: Type) -> bool:
        name = found.dtype if isinstance(found, TensorType) else str(found)
        return name == word if word in DTYPES else name.startswith(word)

    return _by_type(index, fits)


def _by_shape(index: Index, text: str) -> list[int]:
    fits = shape_test(text)
    return _by_type(
        index, lambda found: isinstance(found, TensorType) and found.shape is not None and fits(found.shape)
    )


def _by_type(index: Index, fits: Callable[[Type], bool]) -> list[int]:
    """The values, and the nodes that yield them."""
    values = [at for found, positions in index.types.items() if fits(found) for at in positions]
    return values + [index.producers[at] for at in values if at in index.producers]


def _by_kind(index: Index, word: str) -> list[int]:
    kinds = [kind for kind in KINDS if kind.startswith(word.removesuffix("s") or word)]
    if not kinds:
        raise QueryError(f"“is:” takes {', '.join(KINDS[:-1])} or {KINDS[-1]}, not {quoted(word)}.")
    return list(index.kinds[kinds[0]])


def _nodes_of_step(index: Index, step: list[Term], progress: Progress) -> list[Node]:
    terms = [term if term.prefix else term._replace(prefix="op") for term in step]
    elements = (index.elements[at] for at in sorted(_hits_of_all(index, terms, progress)))
    return [element for element in elements if isinstance(element, Node)]


def _chains(steps: list[list[Node]], progress: Progress) -> list[Match]:
    """Every path that has one node of each step, in which each node takes an output of the one before."""
    onward: list[dict[Node, list[Node]]] = [{node: [] for node in steps[-1]}]
    for step in reversed(steps[:-1]):  # from the end, so that no path is begun that leads nowhere
        links = ((node, [user for user in _users(node) if user in onward[0]]) for node in paced(step, progress))
        onward.insert(0, {node: users for node, users in links if users})
    paths: list[tuple[Node, ...]] = [(node,) for node in onward[0]]
    for users in onward[:-1]:
        if sum(len(users[path[-1]]) for path in paths) > _MOST_CHAINS:
            raise QueryError(f"The chain has more than {_MOST_CHAINS:,} matches; name more of its operators.")
        paths = [(*path, user) for path in paced(paths, progress) for user in users[path[-1]] if user not in path]
    return [Match(path[0].graph, path) for path in paced(paths, progress)]


def _users(node: Node) -> Iterable[Node]:
    return dict.fromkeys(use for value in node.outputs if value for use in value.uses if use.graph is node.graph)
