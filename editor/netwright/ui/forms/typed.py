"""What the inspector's fields make of their text. Each refuses with a whole sentence."""

from netwright.edits.literals import refusing
from netwright.ops.parsing import parse_int, parse_string


def string_from(text: str, noun: str) -> str:
    with refusing(f"Cannot set the {noun}"):
        return parse_string(text)


def number_from(text: str, noun: str) -> int:
    with refusing(f"The {noun} is a whole number"):
        return parse_int(text)
