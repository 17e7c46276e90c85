"""Small pieces of wording shared by the window and the command line."""


def printable(text: str) -> str:
    """`text` on one line, with control characters and bytes that are not UTF-8 spelt as escapes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else _escape(character) for character in text)


def _escape(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # how `surrogateescape` holds a byte
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters. The middle goes, since scoped names differ at both ends."""
    if len(text) <= limit:
        return text
    head = (limit - 1) // 2
    return f"{text[:head]}…{text[head + 1 - limit :]}"


def quoted(name: str) -> str:
    """A name as it stands in a message or a label."""
    return f"“{shorten(printable(name), 60)}”"


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 node`, `1,200 nodes`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def abbreviated(count: float) -> str:
    """`950`, `22.6 M`."""
    return _scaled(count, ("", " K", " M", " G", " T", " P"))


def byte_size(count: float) -> str:
    """`950 B`, `90.4 MB`."""
    return _scaled(count, (" B", " kB", " MB", " GB", " TB", " PB"))


def duration(seconds: float) -> str:
    """`950 µs`, `12.5 ms`."""
    return _scaled(seconds * 1e6, (" µs", " ms", " s")) if seconds < 999 else f"{seconds:,.0f} s"


def _scaled(amount: float, units: tuple[str, ...]) -> str:
    for unit in units[:-1]:
        if amount < 999.5:
            return f"{amount:.3g}{unit}"
        amount /= 1000
    return f"{amount:.3g}{units[-1]}"
