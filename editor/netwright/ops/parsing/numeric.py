"""Integers and floats, alone and in lists."""

import math
import re
from decimal import Decimal
from typing import Any

import numpy as np

from netwright.ops.fitting import UnfitError
from netwright.ops.parsing.pasted import plain_numbers, without_brackets
from netwright.text import quoted

_DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,4})?", re.IGNORECASE | re.ASCII)
_WORDS = {"true": 1, "false": 0}
_MOST_DIGITS = 40


def format_float(number: Any, precision: type[np.floating[Any]] = np.float32) -> str:
    """The fewest digits that give `number` back: 1e-05, and not 9.999999747378752e-06."""
    stored = precision(number)
    short = float(str(stored))
    # Reading rounds twice, to a double first, which for a rare number lands on its neighbour.
    return repr(short if precision(short) == stored else float(stored))


def parse_int(text: str) -> int:
    return int_from(_only_word(text))


def parse_float(text: str) -> float:
    return float_from(_only_word(text))


def parse_ints(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"\s*[1-9]\d*(\s*[x×]\s*\d+)+\s*", text):  # a kernel, as in 3x3
        text = re.sub("[x×]", " ", text)
    return tuple(map(int_from, _words(text)))


def parse_floats(text: str) -> tuple[float, ...]:
    refuse_decimal_commas(text)
    return tuple(map(float_from, _words(text)))


def int_from(word: str) -> int:
    """One word as an integer. `2.0` and `1e3` are whole numbers too."""
    if word.lower() in _WORDS:
        return _WORDS[word.lower()]
    try:
        return int(word, 16 if word.lstrip("+-")[:2].lower() == "0x" else 10)
    except ValueError:
        if not _DECIMAL.fullmatch(word):
            raise _no_number(word, "an integer") from None
    exact = Decimal(word)
    if exact and exact.adjusted() > _MOST_DIGITS:
        raise UnfitError(f"{quoted(word)} is too large")
    if exact != int(exact):
        raise UnfitError(f"{quoted(word)} is not a whole number")
    return int(exact)


def float_from(word: str) -> float:
    """One word as a float. It may end in the `f` of C."""
    try:
        number = float(word[:-1] if word[-1:] == "f" and _DECIMAL.fullmatch(word[:-1]) else word.replace("∞", "inf"))
    except ValueError:
        raise _no_number(word, "a number") from None
    if math.isinf(number) and any(map(str.isdigit, word)):
        raise UnfitError(f"{quoted(word)} is too large")
    return number


def _no_number(word: str, noun: str) -> UnfitError:
    if word in ("...", "…"):
        return UnfitError(f"“{word}” stands for items that were left out")
    return UnfitError(f"{quoted(word)} is not {noun}")


def refuse_decimal_commas(text: str) -> None:
    """`0,5 1,5` is two numbers in half of the world, and four in the other."""
    if match := re.search(r"(?<![\d.,])(\d+,\d+)(?:[^\S\n]+|;\s*|,[^\S\n]+)[-+]?\d+,\d+(?![\d.,])", text):
        raise UnfitError(f"{quoted(match[1])} could be one number or two; write decimals with a point")


def refuse_doubtful_commas(text: str) -> None:
    if match := re.search(r"(?<![\d.])\d+,0\d+", text):
        raise UnfitError(f"{quoted(match[0])} could be one number or two; use commas only between items")
    if re.search(r"(?:\A|[,;\[(])\s*[,;]", text):
        raise UnfitError("an item is missing before a comma")


def _words(text: str) -> list[str]:
    text = without_brackets(plain_numbers(text))
    if bracket := re.search(r"[][(){}]", text):
        raise UnfitError(f"“{bracket[0]}” is out of place in a flat list")
    refuse_doubtful_commas(text)
    return text.replace(",", " ").replace(";", " ").split()


def _only_word(text: str) -> str:
    if re.fullmatch(r"\s*\S?\d+(,\d+)+\s*", text):
        raise UnfitError(f"{quoted(text.strip())} has a comma; write decimals with a point, and thousands with nothing")
    words = _words(text)
    if len(words) != 1:
        raise UnfitError(f"got {len(words):,} values" if words else "got nothing")
    return words[0]
