"""What the text of one term matches: a regular expression, a shape or an attribute's value."""

import math
import re
import time
from collections.abc import Callable, Sequence

from netwright.analysis.search.query import QueryError, Term
from netwright.graph import Dim, Shape
from netwright.progress import Progress, paced
from netwright.text import quoted

_OPERATORS = frozenset("^$*+?|\\[](){}")
_PATIENCE = 0.25  # seconds, for one name and for every few thousand
_TEXTS_A_SPELL = 2000
_MOST_COPIES = 2000
_BETWEEN_DIMS = re.compile(r"(?<=[\d*?.])x|x(?=[\d*?.])")


def is_pattern(term: Term) -> bool:
    """A dot alone does not make one, since scoped names are full of dots."""
    return not term.literal and not _OPERATORS.isdisjoint(term.text)


def matching_pattern(pattern: str, texts: Sequence[str], progress: Progress, whole: bool = False) -> list[int]:
    """The positions of the texts in which a regular expression is found, in any case."""
    import regex  # unlike `re`, it can be stopped

    if len(pattern) > 2 and pattern[0] == pattern[-1] == "/":
        pattern = pattern[1:-1]
    # Compiling writes counted repeats out in full, and that cannot be stopped.
    if math.prod(int(count[:9]) or 1 for count in re.findall(r"\{(\d+)", pattern)) > _MOST_COPIES:
        raise QueryError("The counts of repeats in the regular expression are too large.")
    try:
        compiled = regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        reason = getattr(error, "msg", "it cannot be compiled")
        raise QueryError(f"{quoted(pattern)} is not a regular expression: {reason}.") from error
    test = compiled.fullmatch if whole else compiled.search
    deadline = time.thread_time() + _PATIENCE * (1 + len(texts) / _TEXTS_A_SPELL)

    def check(done: float) -> None:
        progress(done)
        if time.thread_time() > deadline:
            raise TimeoutError

    try:
        # The last argument is the timeout. Given by name, it would cost as much as the matching.
        positions = paced(range(len(texts)), check, stride=32)
        return [at for at in positions if test(texts[at], None, None, None, False, _PATIENCE)]
    except TimeoutError as error:
        raise QueryError("The regular expression takes too long; try one with fewer repeats.") from error


def shape_test(text: str) -> Callable[[Shape], bool]:
    """`1x3x*x*` or `[batch, ..., 64]` is a whole shape, and a lone `768` is a dimension anywhere in one."""
    text = text.lower()
    if text.startswith("[") != text.endswith("]"):
        raise QueryError("The shape needs both of its brackets, as in shape:[1, 3, *, *].")
    inner = text.strip("[] ").replace("…", "...")
    if text == "scalar" or not inner:
        return lambda shape: not shape
    dims = [dim.strip() for dim in (re.split("[,×]", inner) if {",", "×"} & set(inner) else _BETWEEN_DIMS.split(inner))]
    if "" in dims or dims.count("...") > 1:
        raise QueryError("A shape is sizes, names or * between commas or x, with at most one “...”.")
    if dims == [text]:
        return lambda shape: any(_dim_fits(text, dim) for dim in shape)

    def fits(shape: Shape) -> bool:
        wanted = dims
        if "..." in dims:
            gap = dims.index("...")
            wanted = [*dims[:gap], *["*"] * (len(shape) - len(dims) + 1), *dims[gap + 1 :]]
        return len(wanted) == len(shape) and all(map(_dim_fits, wanted, shape))

    return fits


def _dim_fits(wanted: str, dim: Dim) -> bool:
    if wanted == "?":
        return not isinstance(dim, int)
    return wanted == "*" or (str(dim).lower() == wanted and wanted.lstrip("-").isdigit() == isinstance(dim, int))


def items_fit(text: str, items: tuple[object, ...]) -> bool:
    """Whether an attribute's items are those of `1`, `linear` or `[0, 2, 1]`."""
    if len(items) == 1 and isinstance(items[0], str) and _item_fits(text, items[0]):
        return True
    wanted = text.strip("[]").replace(",", " ").split()
    return len(wanted) == len(items) and all(map(_item_fits, wanted, items))


def _item_fits(text: str, item: object) -> bool:
    if not isinstance(item, int | float):
        return str(item).lower() == text.lower()
    try:
        # Files keep floats in single precision, so what was typed is seldom exactly what is stored.
        return int(text) == item if isinstance(item, int) else math.isclose(float(text), item, rel_tol=1e-6)
    except ValueError:
        return False
