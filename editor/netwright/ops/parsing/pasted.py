"""Takes off what copying from a web page, a console or a program puts around a value."""

import re

from netwright.ops.fitting import UnfitError

CLOSERS = {"[": "]", "(": ")", "{": "}"}

_LOOKALIKES = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{EN DASH}": "-",
        "\N{NON-BREAKING HYPHEN}": "-",
        "\N{FULLWIDTH COMMA}": ",",
        "\N{ZERO WIDTH SPACE}": None,
        "\N{ZERO WIDTH NO-BREAK SPACE}": None,
    }
)
_CALL = re.compile(r"(?:\w+\.)?(?:array|tensor|Size|TensorShape)\((.*)\)", re.DOTALL)
_KEYWORD = re.compile(r",\s*(?:dtype|device|requires_grad|shape)=(?:\([\d,\s]*\)|[^,\s]+)\s*\Z")
_SCALAR = re.compile(r"\b(?:np|numpy)\.(?:\w+\(([^()]*)\)|(True|False)_|(inf|nan)\b)")


def plain_numbers(text: str) -> str:
    """With ASCII signs and commas, and `np.int64(3)` as `3`."""
    return _SCALAR.sub(lambda match: match[match.lastindex or 0], without_call(text.translate(_LOOKALIKES)))


def without_call(text: str) -> str:
    """`array([1, 2], dtype=int32)` as `[1, 2]`."""
    text = text.strip()
    if call := _CALL.fullmatch(text):
        text = call[1]
        while keyword := _KEYWORD.search(text):
            text = text[: keyword.start()]
    return text.strip()


def without_brackets(text: str) -> str:
    """What is inside the pair of brackets around `text`, or all of it if it starts with none."""
    text = text.strip()
    if text[:1] not in CLOSERS:
        return text
    if not text.endswith(CLOSERS[text[0]]):
        raise UnfitError(f"“{text[0]}” is not closed by a “{CLOSERS[text[0]]}” at the end")
    return text[1:-1].strip()
