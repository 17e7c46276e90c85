"""Arithmetic on sizes that are not known until the model runs.

A symbolic size is a polynomial over symbols, held as a short token so that it can pass through ONNX's inference as a
`dim_param`. Equal polynomials get the same token. Any other result becomes a new symbol that has no name.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import reduce

from netwright.graph import Dim

_Terms = dict[tuple[int, ...], int]
"""The coefficient of each product of symbols."""

_INVENTED = re.compile(
    r"[\s?*]*|-?\d+|None|unk(nown)?(_*\d+)?|_d\d+|(p2o\.)?DynamicDimension\.\d+|.+_dim_\d+|.+_o\d+__d\d+", re.DOTALL
)
"""What exporters write for a size that they know nothing about. Two of these need not be equal."""
_ARITHMETIC = re.compile(r"[-+*/]")
_MAX_TERMS = 8
_MAX_SHOWN = 64


class Sizes:
    """Every operation gives None if an operand is None."""

    def __init__(self) -> None:
        self._terms: dict[str, _Terms] = {}
        self._tokens: dict[Hashable, str] = {}
        self._symbols = 0
        self._names: dict[int, str] = {}
        self._aliases: dict[str, str] = {}
        self._filled: set[int] = set()
        self._caps: dict[Dim, Dim] = {}
        self._merged: dict[Dim, frozenset[Dim]] = {}

    def fresh(self, filled: bool = False) -> str:
        """A size that equals no other. `filled` says that it is taken to be at least 1."""
        self._symbols += 1
        if filled:
            self._filled.add(self._symbols)
        return self._token({(self._symbols,): 1})

    def derived(self, *recipe: Hashable, filled: bool = False) -> Dim:
        """A size that equals only those made by the same recipe."""
        if None in recipe:
            return None
        if recipe not in self._tokens:
            self._tokens[recipe] = self.fresh(filled)
        return self._tokens[recipe]

    def stated(self, dim: Dim) -> Dim:
        """The size that a dimension in the file stands for."""
        if isinstance(dim, int):
            return dim if dim >= 0 else None
        if dim is None or _INVENTED.fullmatch(dim):
            return None
        if ("named", dim) not in self._tokens:
            self.derived("named", dim, filled=True)
            self._names[self._symbols] = dim
        return self._tokens["named", dim]

    def suggest_name(self, size: Dim, name: Dim) -> None:
        """Call a nameless size by a name that no other size has. A formula such as `past + 1` may be untrue."""
        usable = isinstance(name, str) and not (_INVENTED.fullmatch(name) or _ARITHMETIC.search(name))
        if usable and ("named", name) not in self._tokens and isinstance(size, str) and self.shown(size) is None:
            self._aliases[size] = str(name)
            self._tokens["named", name] = size

    def shown(self, size: Dim) -> Dim:
        """The size for a person: `batch`, `past+seq`, or None if it has no short name."""
        if not isinstance(size, str):
            return size if size is None or size >= 0 else None
        terms = self._terms[size]
        if size in self._aliases or not all(symbol in self._names for product in terms for symbol in product):
            return self._aliases.get(size)
        (first, coefficient), *others = terms.items()
        if not others and coefficient == len(first) == 1:
            return self._names[first[0]]
        text = ""
        for product, coefficient in sorted(terms.items(), key=lambda term: (not term[0], term[1] < 0, term[0])):
            names = [name if name.isidentifier() else f"({name})" for name in map(self._names.__getitem__, product)]
            factors = names if abs(coefficient) == 1 and names else [str(abs(coefficient)), *names]
            text += ("-" if coefficient < 0 else "+") + "*".join(factors)
        text = text.removeprefix("+")
        return text if len(text) <= _MAX_SHOWN and ("named", text) not in self._tokens else None

    def add(self, a: Dim, b: Dim) -> Dim:
        if a is None or b is None:
            return None
        total = Counter(self._expand(a))
        total.update(self._expand(b))
        return self._size(total)

    def subtract(self, a: Dim, b: Dim) -> Dim:
        return self.add(a, self.multiply(b, -1))

    def multiply(self, a: Dim, b: Dim) -> Dim:
        if a is None or b is None:
            return None
        total: Counter[tuple[int, ...]] = Counter()
        for left, m in self._expand(a).items():
            for right, n in self._expand(b).items():
                total[tuple(sorted(left + right))] += m * n
        return self._size(total)

    def sum(self, sizes: Iterable[Dim]) -> Dim:
        return reduce(self.add, [0, *sizes])

    def product(self, sizes: Iterable[Dim]) -> Dim:
        return reduce(self.multiply, [1, *sizes])

    def divide(self, a: Dim, b: Dim) -> Dim:
        """Rounded towards zero."""
        if a is None or b is None or b == 0:
            return None
        if isinstance(a, int) and isinstance(b, int):
            return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        divisor, factor = max(self._expand(b).items(), key=lambda term: (len(term[0]), term[0]))
        guess = self._size(
            {
                tuple((Counter(product) - Counter(divisor)).elements()): coefficient // factor
                for product, coefficient in self._expand(a).items()
                if Counter(divisor) <= Counter(product)
            }
        )
        if self.multiply(guess, b) == a:
            return guess
        return self.derived("quotient", a, b) if self.at_most(0, a) and self.at_most(0, b) else None

    def at_most(self, a: Dim, b: Dim, or_empty: bool = False) -> bool:
        """Whether a ≤ b is certain. `or_empty` asks for it to hold even when an input of the model is empty."""
        gap = self.subtract(b, a)
        if gap is None:
            return False
        terms = self._expand(gap)
        if any(product and coefficient < 0 for product, coefficient in terms.items()):
            return False
        filled = set() if or_empty else self._filled
        return sum(coefficient for product, coefficient in terms.items() if filled.issuperset(product)) >= 0

    def least(self, a: Dim, b: Dim) -> Dim:
        if self.at_most(a, b):
            return a
        if self.at_most(b, a):
            return b
        if not (self.at_most(0, a) and self.at_most(0, b)):
            return None
        filled = self.at_most(1, a) and self.at_most(1, b)
        result = self.derived("least", frozenset((a, b)), filled=filled)
        if filled:
            self._caps[result] = b if isinstance(a, int) else a
        return result

    def greatest(self, a: Dim, b: Dim) -> Dim:
        return b if self.at_most(a, b) else a if self.at_most(b, a) else None

    def broadcast(self, a: Dim, b: Dim) -> Dim:
        """Either of two different symbols may be 1, so the result is neither."""
        if a == b or 1 in (a, b):
            return b if a == 1 else a
        if isinstance(a, int) or isinstance(b, int):
            return a if isinstance(a, int) else b
        if a is None or b is None:
            return None
        if b == self._caps.get(a) or a == self._caps.get(b):  # min(n, 512) broadcasts with n only to n
            return b if b == self._caps.get(a) else a
        parts = self._merged.get(a, frozenset([a])) | self._merged.get(b, frozenset([b]))
        if len(parts) > _MAX_TERMS:
            return None
        result = self.derived("broadcast", parts, filled=self.at_most(1, a) and self.at_most(1, b))
        self._merged[result] = parts
        return result

    def _expand(self, size: int | str) -> _Terms:
        return self._terms[size] if isinstance(size, str) else {(): size}

    def _size(self, terms: _Terms) -> Dim:
        terms = {product: coefficient for product, coefficient in terms.items() if coefficient}
        largest = max(map(math.fabs, terms.values()), default=0)
        if largest > 2**62 or len(terms) > _MAX_TERMS or max(map(len, terms), default=0) > _MAX_TERMS:
            return None
        return self._token(terms) if any(terms) else terms.get((), 0)

    def _token(self, terms: _Terms) -> str:
        token = self._tokens.setdefault(frozenset(terms.items()), f"${len(self._terms)}")
        self._terms[token] = terms
        return token
