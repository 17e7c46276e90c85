"""Strings on one line, with escapes for what cannot be seen or typed.

`\\xff` is a byte, so text that is not UTF-8 can be edited. A backslash that starts no escape stands for itself, which
lets a regular expression such as `\\d+` be typed as it is.
"""

import re

from netwright.ops.fitting import UnfitError
from netwright.ops.parsing.pasted import without_brackets, without_call
from netwright.text import printable, quoted

_ESCAPE = re.compile(r"""\\(?:[\\nrt"']|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})""")
_NAMED = {"n": "\n", "r": "\r", "t": "\t"}

QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
"""The pattern of a string in either kind of quotes."""


def format_string(text: str) -> str:
    if text.isprintable() and "\\" not in text:
        return text
    return "".join(_spell(text, position) for position in range(len(text)))


def _spell(text: str, position: int) -> str:
    character = text[position]
    if character == "\\":
        starts_escape = _ESCAPE.match(text, position) or not text[position + 1 : position + 2].isprintable()
        return "\\\\" if starts_escape else "\\"
    if "\x80" <= character <= "\xff" and not character.isprintable():  # a character, which must not pass for a byte
        return f"\\u{ord(character):04x}"
    return printable(character)


def parse_string(text: str) -> str:
    try:
        return _ESCAPE.sub(_unescape, text).encode(errors="surrogateescape").decode(errors="surrogateescape")
    except (ValueError, OverflowError):
        raise UnfitError(f"{quoted(text)} has an escape that is no Unicode character") from None


def _unescape(match: re.Match[str]) -> str:
    letter, digits = match[0][1], match[0][2:]
    if not digits:
        return _NAMED.get(letter, letter)
    return bytes.fromhex(digits).decode(errors="surrogateescape") if letter == "x" else chr(int(digits, 16))


def format_list_item(text: str) -> str:
    """Bare if it is a plain word, and otherwise in quotes."""
    if re.fullmatch(r"[\w./:+-]+", text):
        return text
    return '"' + r"\\".join(format_string(part).replace('"', r"\"") for part in text.split("\\")) + '"'


def parse_list_item(word: str) -> str:
    """The inverse of `format_list_item`. It also takes Python's `'a'` and `b'a'`."""
    if match := re.fullmatch(f"b?({QUOTED})", word, re.DOTALL):
        return parse_string(match[1][1:-1])
    if word[:1] in "\"'":
        raise UnfitError(f"the quote in {quoted(word)} is not closed where the item ends")
    return parse_string(word)


def parse_strings(text: str) -> tuple[str, ...]:
    """Commas or line breaks part the items. Where there are neither, spaces do."""
    text = without_brackets(without_call(text))
    unquoted = re.sub(QUOTED, "q", text)
    if re.search(r"(?:\A|,)\s*,", unquoted):
        raise UnfitError('an item is missing before a comma; write "" for an empty string')
    bare = r"[^,\s][^,\n]*" if "," in unquoted or "\n" in unquoted else r"\S+"
    return tuple(parse_list_item(word.strip()) for word in re.findall(rf"b?(?:{QUOTED})(?![^,\s])|{bare}", text))
