"""Small pieces of English that the commands and the report share."""

from collections.abc import Sequence


def printable(words: object) -> str:
    """Control characters other than line breaks, spelled out."""
    text = str(words)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest as it is."""
    return words[:1].upper() + words[1:]


def counted(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
