"""Making other people's text safe to show, and measuring it."""

lazy import re

# Escape sequences lose their introducer, and text cannot be made to read backwards.
_CONTROLS = dict.fromkeys(
    (
        *range(0x09),
        *range(0x0B, 0x20),
        *range(0x7F, 0xA0),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
    ),
    "\ufffd",
)
_TAGS = ("result", "question", "note", "request")
# Characters that a reader looks past, so a tag with them in it still reads as that tag.
_UNSEEN = (
    r"[\s\xad\u034f\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]*+"
)


def printable(text: str) -> str:
    """The text with its tabs and line breaks, but nothing else that a terminal would act on."""
    return text.replace("\r\n", "\n").translate(_CONTROLS)


def one_line(text: str, limit: int = 200) -> str:
    """Printable text on one line of at most `limit` characters."""
    words = text.split(maxsplit=limit)[:limit]
    line = " ".join(word[: limit + 1] for word in words)
    return printable(line if len(line) <= limit else line[: limit - 1] + "…")


def cut_bytes(line: str, limit: int) -> str:
    """The line in at most `limit` bytes of UTF-8."""
    data = line.encode("utf-8")
    return line if len(data) <= limit else data[: limit - 3].decode("utf-8", "ignore") + "…"


def inert(text: str) -> str:
    """Printable text that closes none of the tags that dispatch puts around it."""
    text = printable(text)
    if "<" not in text:  # The pattern takes longer to compile than a turn takes to deliver.
        return text
    names = "|".join(map(_UNSEEN.join, _TAGS))
    return re.sub(f"(?i)<(?={_UNSEEN}/{_UNSEEN}(?:{names}))", "&lt;", text)


def quoted(tag: str, text: str) -> str:
    return f"<{tag}>\n{inert(text)}\n</{tag}>"


def tokens(text: str) -> int:
    """An estimate: four ASCII characters, or one other character, make a token."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def head(text: str, budget: int) -> str:
    """The longest start of the text that fits in `budget` tokens."""
    quarters = budget * 4
    for index, character in enumerate(text[: quarters + 1]):
        quarters -= 1 if character.isascii() else 4
        if quarters < 0:
            return text[:index]
    return text


def tail(text: str, budget: int) -> str:
    """The longest end of the text that fits in `budget` tokens."""
    return head(text[: -budget * 4 - 2 : -1], budget)[::-1]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
