"""Split text into sentences that know their place, leaving list markers and step labels outside."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern


class Sentence(Struct, frozen=True):
    start: int
    end: int
    text: str


_LINE = lazy_pattern(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_LETTER_OR_DIGIT = lazy_pattern(r"[^\W_]")
_JSON_LINE = lazy_pattern(r'\[?\{\s*+"')

_BOLD = r"(?:\*\*|__)?"
_BULLET = r"(?:[-*+–—]|\#{1,6}+|>++|\[[ xX]\])(?=\s)|[•◦▪‣●]|>++(?=[^\W\d])"
_STEP_LABEL = rf"{_BOLD}(?i:step|thought)\s?\#?\d{{1,3}}{_BOLD}(?:[:：]|[.)](?!\d)|\s[-–—](?=\s)){_BOLD}"
_ITEM_NUMBER = (
    rf"{_BOLD}(?:\d{{1,3}}(?:\.\d{{1,2}})?\.|\(?\d{{1,3}}\)|[a-h]\)|\((?:i{{1,3}}|iv)\)){_BOLD}"
    r"(?=\s++(?![=+*/×]\s)\S)"
)
_LINE_MARKERS = lazy_pattern(rf"(?:[\s\ufeff]++|{_BULLET}|{_STEP_LABEL}|{_ITEM_NUMBER}){{0,24}}")
_INNER_MARKERS = lazy_pattern(rf"(?:\s++|{_STEP_LABEL}){{0,24}}")

_CLOSERS = r"""(?:["'”’)\]*_`」』）]|\\\))*+"""
_UNBREAKABLE = (
    r"<<[^<>]{1,80}+>>"
    r"|[\[(]\d{1,3}\.(?= [^\[\]()]{1,80}+[\])])"
    r"|(?<!\S)`[^`]{1,200}+(?=`)"
    r"""|(?<![^\s(\[])["“](?=\S)[^"“”]{0,300}?(?=[.!?]{0,3}["”])"""
)
_STOP = lazy_pattern(
    rf'(?=[<\[(`"“.!?…。！？।؟])(?:{_UNBREAKABLE}'
    rf"|(?P<wide>[。！？।؟]++{_CLOSERS})"
    rf"|(?<![.!?…])(?P<stop>[.!?…]++)(?P<closers>{_CLOSERS})(?=\s))"
)
_WORD_BEFORE = lazy_pattern(r"(?:(\S+)\s+)?[^\s\w]*+(\S*)$")
_WORD_AFTER = lazy_pattern(r"""\s++["'“‘(\[*_`]{0,4}+(\w{1,20}+\.?|\S)""")
_LOOK_BACK = 24

_NEVER_LAST = lazy_pattern(
    r"Mrs?|Ms|Mx|Dr|Prof|Mt|Rev|Sgt|Capt|Gov|Sen|(?i:e\.g|i\.e|vs|cf|viz|approx|incl|excl)"
)
_BEFORE_A_NUMBER = lazy_pattern(
    r"Nos?|Rs|(?i:figs?|eqs?|sec|art|vol|ch|pp|ca|ref|ver|est|avg|max|min|para"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_UNIT = lazy_pattern(r"lbs?|oz|ft|yds?|mi|sq|hrs?|mins?|secs?|yrs?|mos?|pcs|tsp|tbsp|gal|pts?|etc")
_SHORTENED_NAME = lazy_pattern(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Inc|Ltd|Co|Corp|Bros|Jr|Sr|St|Ave|[Dd]ept|al")
_BEFORE_A_LETTER_NAME = lazy_pattern(
    r"(?i:option|choice|answer|plan|grade|tier|class|type|vitamin|is|be|[=+*/<>-])"
)
_OPENER = lazy_pattern(
    r"The|This|That|These|Those|There|Then|Thus|Therefore|Hence|So|It|Its|He|She|They|We|I|You|His|Her|Their"
    r"|A|An|If|In|On|At|As|For|But|And|Since|Because|However|Now|Next|Finally|After|Let|Each|No|Step|Answer"
)


def split_sentences(text: str) -> list[Sentence]:
    """The sentences of `text` in order. Each has a letter or a digit, and none spans a line break."""
    return list(_sentences(text))


@read_once
def _sentences(text: str) -> tuple[Sentence, ...]:
    sentences = []
    for line in _LINE.finditer(text):
        for start, end in _ranges(line[0]):
            piece = text[line.start() + start : line.start() + end].rstrip()
            if _LETTER_OR_DIGIT.search(piece):
                offset = line.start() + start
                sentences.append(Sentence(offset, offset + len(piece), piece))
    return tuple(sentences)


def _ranges(line: str) -> Iterator[tuple[int, int]]:
    start = _skip(_LINE_MARKERS, line, 0)
    # "2." within a line is a marker only where the line began as a list.
    markers = _LINE_MARKERS if line[:start].strip() else _INNER_MARKERS
    if not _JSON_LINE.match(line, start):
        for stop in _STOP.finditer(line, start):
            if stop.start() >= start and (
                stop["wide"] or (stop["stop"] and _ends_sentence(line, start, stop))
            ):
                yield start, stop.end()
                start = _skip(markers, line, stop.end())
    yield start, len(line)


def _skip(markers: re.Pattern[str], line: str, position: int) -> int:
    found = markers.match(line, position)
    return found.end() if found else position


def _ends_sentence(line: str, start: int, stop: re.Match[str]) -> bool:
    after = _WORD_AFTER.match(line, stop.end())
    before = _WORD_BEFORE.search(line[max(start, stop.start() - _LOOK_BACK) : stop.start()])
    if not after or not before:
        return True
    following, mark, word = after[1], stop["stop"], before[2]
    if mark.endswith(("..", "…")):
        return bool(_OPENER.fullmatch(following)) and following != "I"
    if following in "=.,;" or (following.islower() and stop["closers"].strip("*_")):
        return False
    if mark != ".":
        is_factorial = mark == "!" and word[-1:].isdigit() and not following[0].isupper()
        return bool(word) and not is_factorial
    return bool(stop["closers"]) or _is_full_stop(before[1] or "", word, following)


def _is_full_stop(previous: str, word: str, following: str) -> bool:
    """Whether the dot after `word` ends the sentence rather than shortens the word."""
    if _NEVER_LAST.fullmatch(word):
        return False
    if _UNIT.fullmatch(word.lstrip("0123456789")):
        return following[0].isupper()
    if _BEFORE_A_NUMBER.fullmatch(word):
        return not (following[0].isdigit() or following in "#$")
    if len(word) == 1 and word.isupper():
        return bool(_BEFORE_A_LETTER_NAME.fullmatch(previous) or (previous and _OPENER.fullmatch(following)))
    if _SHORTENED_NAME.fullmatch(word):
        return bool(_OPENER.fullmatch(following))
    return True
