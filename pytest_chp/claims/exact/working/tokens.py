"""Read a line of working as numbers, operators and words."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities


class Kind(Enum):
    NUMBER = auto()
    OPERATOR = auto()
    OPEN = auto()
    CLOSE = auto()
    EQUALS = auto()
    WORD = auto()
    STOP = auto()
    UNREAD = auto()
    """A date, a time, an unknown or a symbol: what stands next to it is part of something larger."""


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    quantity: Quantity | None = None
    label: list[str] = field(default_factory=list)
    """The words that follow a number: "corn chips"."""


_REWRITES = [
    (lazy_pattern(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:times|cdot)\b", "×"),
        (r"\\div\b", "÷"),
        (r"\\approx\b", "≈"),
        (r"\\(?:text|mathrm|boxed|mathbf)\{([^{}]*)\}", r" \1"),
        (r"\\[()\[\]]|\\left|\\right|\$\$|`", " "),
        (r"(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)] )\*\*(?= [\d(])", "^"),
        (r"\*\*", ""),
        (r"(?<=[\d)])(?<!\b0)[xX](?= ?\$?\.?\d)|(?<= )[xX](?=\$?\d)", " × "),
        (r"(?<=[\w%]) ?\([A-Za-z]{2}[A-Za-z ',-]*\)", ""),
        (r"(?i)\bsum of (\S*\d\S*) and (?=\S*\d)", r"\1 + "),
        (r"(?i)\bproduct of (\S*\d\S*) and (?=\S*\d)", r"\1 × "),
        (r"(?i)\bdifference between (\$?[\d,.]+) and (?=\$?\d)", r"\1 - "),
        (r"(?i)\bhalf of (?=\$?\d)", "1/2 of "),
    )
]
_CLOCK = lazy_pattern(r"\d+(?::\d+)+|\d+ ?(?:[ap]\.?m\b|o'clock)", re.I)
_PIECE = lazy_pattern(
    r"(?P<EQUALS>(?<![<>!=])==?(?![>=])|≈|\b(?:is equal to|equals|is|makes|gives|comes to)\b)"
    r"|(?P<WORD>/ ?[a-z]{2,}\b)"
    r"|(?P<OPERATOR>[-+*/×÷·^−–]|\b(?:plus|minus|(?:multiplied|divided) by)\b|\b(?:x|times)(?= *\(*$))"
    r"|(?P<OPEN>[(\[])|(?P<CLOSE>[)\]])|(?P<STOP>[,;:.](?!\S)|\n)|(?P<word>[^\W\d]{2}[\w'’-]*|\b[ar]\b)|\S",
    re.I,
)
_SYMBOLS = {"plus": "+", "minus": "-", "−": "-", "–": "-", "divided by": "/", "÷": "/"}
_SIGN = lazy_pattern(r"[-−–]|minus ", re.I)
_MAX_LABEL = 4
_NEVER_A_LABEL = frozenset(
    ["and", "or", "so", "then", "but", "which", "because", "are", "was", "has", "have"]
)


def plain(text: str) -> str:
    """Without LaTeX, Markdown and bracketed remarks, and with sums in words turned into symbols."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def tokens_of(text: str) -> list[Token]:
    for start, end in [(d.start, d.end) for d in find_dates(text)] + [
        m.span() for m in _CLOCK.finditer(text)
    ]:
        text = text[:start] + "@" * (end - start) + text[end:]
    tokens: list[Token] = []
    position = 0
    for quantity in find_quantities(text):
        _add_pieces(tokens, text, position, quantity.start, before_number=True)
        start, position = quantity.start, quantity.end
        if sign := _SIGN.match(text, start):
            tokens.append(Token(Kind.OPERATOR, "-", start, sign.end()))
            quantity = Quantity(sign.end(), position, -quantity.value, quantity.unit, quantity.step)
        elif _is_share_of(tokens):
            tokens[-1].label.clear()
            tokens.append(Token(Kind.OPERATOR, "of", start, start))
        tokens.append(Token(Kind.NUMBER, text[quantity.start : position], quantity.start, position, quantity))
    _add_pieces(tokens, text, position, len(text), before_number=False)
    return tokens


def is_percentage(quantity: Quantity) -> bool:
    return quantity.unit is not None and quantity.unit.dimension == "ratio"


def _is_share_of(tokens: list[Token]) -> bool:
    share = tokens[-1].quantity if tokens and tokens[-1].label == ["of"] else None
    return share is not None and (is_percentage(share) or (not share.unit and 0 < share.value < 1))


def _add_pieces(tokens: list[Token], text: str, start: int, end: int, *, before_number: bool) -> None:
    for piece in _PIECE.finditer(text, start, end):
        kind, written = Kind[(piece.lastgroup or "unread").upper()], piece[0].lower()
        if kind is Kind.OPERATOR:
            if written in ("x", "times") and not before_number:
                kind = Kind.WORD if written == "times" else Kind.UNREAD
            else:
                written = _SYMBOLS.get(written, written if written in "+-/^" else "*")
        last = tokens[-1] if tokens else None
        if kind is Kind.WORD and last and last.quantity:
            if piece.start() == last.end and written[0] != "/" and not last.label:
                kind = Kind.UNREAD
            elif len(last.label) < _MAX_LABEL and written not in _NEVER_A_LABEL:
                last.label.append(written)
                continue
        tokens.append(Token(kind, written, *piece.span()))
