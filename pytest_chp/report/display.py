"""Make users' text fit to show: bounded in length, with nothing invisible in it."""

import re

_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # all but tab and line feed
_SEPARATORS = r"\u2028\u2029"
_DIRECTION_OVERRIDES = r"\u202a-\u202e\u2066-\u2069"
_NOT_CHARACTERS = r"\ud800-\udfff\ufffe\uffff"
_INVISIBLE = re.compile(f"[{_CONTROLS}{_SEPARATORS}{_DIRECTION_OVERRIDES}{_NOT_CHARACTERS}]")


def clip(text: str, limit: int) -> str:
    """Cut the middle out of a long text and say so. The end stays, since conclusions are found there."""
    if len(text) <= limit:
        return text
    head, tail = limit - limit // 3, limit // 3
    mark = clip_mark(len(text) - limit)
    if len(text) <= limit + len(mark):
        return text
    return text[:head] + mark + text[len(text) - tail :]


def clip_mark(characters: int) -> str:
    return f" [... {characters:,} characters clipped ...] "


def visible(text: str) -> str:
    """Spell out control characters and lone surrogates as Python does."""
    if text.isprintable():
        return text
    return _INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def shown(text: str, limit: int) -> str:
    return visible(clip(text, limit))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
