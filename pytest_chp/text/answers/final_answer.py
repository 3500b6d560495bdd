"""Find the statement with which a reply gives its answer."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from pytest_chp.text.markup import without_markup
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern


class StatedAnswer(Struct, frozen=True):
    """`text` is the answer without its label or markup. All of the reply before `start` is reasoning."""

    text: str
    start: int


# A reply is searched at its two ends only, which bounds the work on a runaway one.
_WINDOW = 20_000
_LONGEST_LEAD = 400

_QUALITY = r"(?:final|best|correct|right|short|overall|most (?:likely|appropriate|accurate))"
_NOUN = r"(?:answer|decision|verdict)"
# A model that is asked for `Answer:` in another language often translates it.
_TRANSLATED = (
    r"(?:antwort|entscheidung|réponse|décision|respuesta|decisión|risposta|resposta|ответ|答え|回答|答案)"
)
_WEAK_NOUN = r"(?:conclusion|recommendation|result|outcome|determination|ruling|bottom line)"
_LINE_START = (
    r"^[ \t>#*_`•\-\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]{0,12}(?:(?:step )?\d{1,2}[.):] [*_]{0,3})?"
)
_COLON = r"[*_`]{0,3} ?(?:[:：=]|[-–—→](?= ))"
_LABEL_END = rf"(?: \([^()\n]{{1,30}}\))?(?:{_COLON}|[*_ \r]{{0,4}}$)"
_OWNER = r"(?:(?:the|my|our) )?"
_FORMS = {
    "tag": r"<(?:final_)?answer>",
    "box": r"\\(?:boxed|fbox) ?\{",
    "label": (
        rf"{_LINE_START}(?:{_OWNER}(?:{_QUALITY} )?{_NOUN}|{_TRANSLATED}){_LABEL_END}"
        rf"|(?:(?<=[.!?,;] )[*_]{{0,3}}{_OWNER}(?:{_QUALITY} )?|\b{_QUALITY} ){_NOUN}[*_]{{0,3}}:"
        r"|^#### ?(?=[-$]{0,2}\d[\d,./]{0,30}%?[ \r]{0,3}$)"
    ),
    "phrase": (
        rf"\b(?:(?:the|my|our) {_NOUN}|{_OWNER}{_QUALITY} (?:{_NOUN}|choice|option))(?: choice)?"
        r"(?: (?:here|to (?:the|this|your) question))?[*_]{0,3} (?:is|would be|must be|should be|will be)\b"
        r"(?:,? (?:therefore|thus|clearly),?)?[*_]{0,3} ?:?"
    ),
    "initial": r"^(?-i:A):",
    "weak": rf"{_LINE_START}(?:{_QUALITY} )?{_WEAK_NOUN}{_LABEL_END}",
}
_SENTENCE_END = lazy_pattern(
    r"(?<!\bMr)(?<!\bDr)(?<!\bSt)(?<!\bMrs)(?<!\bvs)(?<!\b[A-Z])[.!?][*_\"”)]{0,3}\s+"
)
_SUPPOSING = lazy_pattern(
    r"\b(?:if|whether|suppose|assume|assuming|unless|what|think that|might think)\b[^,:;]*$", re.I
)
_NO_ANSWER = lazy_pattern(
    r"(?:based on|determined|found by|obtained|given by|calculated|supported|consistent|final$|correct$|"
    r"incorrect$|wrong$|as follows$|not (?:obvious|clear|immediately)|because)",
    re.I,
)
_PLEASANTRY = lazy_pattern(
    r"(?:(?<=[.!?)*]\s)|(?<=[—–] )|^)[ *_]{0,4}(?:"
    r"(?:(?:if|should) (?:you|there)\b[^.!?\n\d]{0,80}?)?(?:please |just )?"
    r"(?:let (?:me|us) know|feel free|(?:do not|don['’]t) hesitate)"
    r"|(?:i )?hope (?:this|that|it)|is there anything|anything else|would you like"
    r"|thanks?(?: you)?(?= for|[.!])"
    r"|have a (?:great|nice|good)|happy to help|do you (?:want|need|have)"
    r"|(?:great|good) question|(?:hi|hello|dear)(?: \w+){0,2}(?=[,!]\s*$|!)"
    r")\b(?:(?![.!?]\s|[,;:—–] ?(?:but|i|we|your|the|it)\b).){0,200}(?:[.!?]+[*_]{0,3}|$|(?=[,;:—–]))",
    re.I | re.M,
)
_CORRECTION = lazy_pattern(r"\b(?:but|however|wait|actually|correction|instead|second thought)\b", re.I)
_RETRACTION = lazy_pattern(r"\W{0,8}(?:(?:but |no, )?(?:actually|wait),|correction:|on second thought)", re.I)
_AFTER_A_LISTED_BOX = lazy_pattern(r"\}[$\\) ]{0,4}(?:,|,? ?and|,? ?or)[$\\( a-z=]{0,8}$")
_WRAPPED = lazy_pattern(r"([*_$\"“'])((?:(?!\1).)+)(?:\1|”)")


@cache
def _statement() -> re.Pattern[str]:
    forms = "|".join(f"(?P<{name}>{form})" for name, form in _FORMS.items())
    # None starts inside a word, so none is tried there.
    return re.compile(rf"(?:^|(?=[<\\*_])|(?<![a-z])(?=[a-z]))(?:{forms})", re.I | re.M)


@read_once
def final_answer(reply: str) -> StatedAnswer | None:
    """The answer that `reply` explicitly states, or None.

    The last statement wins. A label such as "Answer:" outranks a later passing "the answer is" unless that
    corrects it; "Conclusion:" and the like count only when nothing else does, and on the last paragraph.
    A retraction that follows ("Actually, ...") and states no new answer is kept as part of the text.
    """
    tail = max(0, len(reply) - _WINDOW)
    return _last_statement(reply, tail, len(reply)) or (_last_statement(reply, 0, _WINDOW) if tail else None)


def without_pleasantries(text: str) -> str:
    """`text` without its greetings, thanks and offers of more help, unless it is nothing else."""
    rest = _PLEASANTRY.sub("", text).strip()
    return rest if any(map(str.isalnum, rest)) else text


def is_pleasantry(text: str) -> bool:
    return not any(map(str.isalnum, _PLEASANTRY.sub("", text)))


def _last_statement(reply: str, begin: int, end: int) -> StatedAnswer | None:
    passing = weak = None
    for form, answer in _statements_backwards(reply, begin, end):
        if form == "weak":
            weak = weak or answer
        elif form == "phrase":
            passing = passing or answer
        elif passing and (form == "initial" or _overrides(reply, answer, passing)):
            return passing
        else:
            return answer
    return passing or weak


def _overrides(reply: str, labelled: StatedAnswer, passing: StatedAnswer) -> bool:
    """Whether a later "the answer is" replaces a labelled answer, rather than comments on it."""
    said = reply[labelled.start : passing.start + _LONGEST_LEAD]
    concludes = re.match(
        r"\W{0,4}(?:so|therefore|thus|hence)\b", reply[passing.start : passing.start + 20], re.I
    )
    return bool(
        concludes or _CORRECTION.search(said) or "final" in said[passing.start - labelled.start :].lower()
    )


def _statements_backwards(reply: str, begin: int, end: int) -> Iterator[tuple[str, StatedAnswer]]:
    for match in list(_statement().finditer(reply, begin, end))[:-50:-1]:
        form, rest = match.lastgroup or "", reply[match.end() : end]
        start = _sentence_start(reply, match.start())
        if form == "tag":
            text, start = re.split(r"(?i)</(?:final_)?answer>", rest)[0], match.start()
        elif form == "box":
            text, start = _boxed(reply[start : match.start()], rest), _label_above(reply, start)
        else:
            text, after = _first_block(rest)
            if form == "weak" and not is_pleasantry(after):
                continue
            if form == "label" and _RETRACTION.match(after):
                text += after
            if form == "initial" and re.search(r"(?m)^B:", rest):
                continue
        text = _tidy(text)
        if form == "phrase":
            if _SUPPOSING.search(reply[start : match.start()]) or _NO_ANSWER.match(text):
                continue
            if (stop := _SENTENCE_END.search(text)) and not _CORRECTION.match(text, stop.end()):
                text = _tidy(text[: stop.start()])
        if text:
            yield form, StatedAnswer(text, start)


def _sentence_start(reply: str, position: int) -> int:
    floor = max(0, position - _LONGEST_LEAD)
    line = max(reply.rfind("\n", floor, position) + 1, floor)
    ends = [stop.end() for stop in _SENTENCE_END.finditer(reply, line, position)]
    if ends and not reply[line : ends[-1]].strip("0123456789.*# \t"):
        return line
    return ends[-1] if ends else line if line > floor or not floor else position


def _label_above(reply: str, start: int) -> int:
    """Where the statement begins, when a box stands on its own line under "Final answer:"."""
    for match in _statement().finditer(reply, max(0, start - _LONGEST_LEAD), start):
        if match.lastgroup in ("label", "phrase") and not reply[match.end() : start].strip("*_$\\[ \r\n"):
            return _sentence_start(reply, match.start())
    return start


def _boxed(before: str, rest: str) -> str:
    """Boxes that are listed, as two roots are, make one answer."""
    last = _braced(rest)
    earlier = [_braced(before[box.end() :]) for box in re.finditer(_FORMS["box"], before)]
    return ", ".join([*earlier, last]) if last and earlier and _AFTER_A_LISTED_BOX.search(before) else last


def _braced(text: str) -> str:
    depth = 1
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return ""


def _first_block(text: str) -> tuple[str, str]:
    """The first line with content, or the whole fence, JSON value or list that it opens; then the rest."""
    text = re.sub(r"\A[*_]{1,3}(?=\s)", "", text).lstrip()
    for block in (
        r"```\w*\s(.*?)(?:```|\Z)",
        r"(?:\$\$|\\\[)(.*?)(?:\$\$|\\\])",
        r"([{\[][ \r]*\n.*?\n[}\]])",
        r"((?:(?:[-*•]|\d{1,2}\.) [^\n]*\n?){2,})",
        r"([^\n]*:[*\r]*\n\s*[^\n]*)",
    ):
        if match := re.match(block, text, re.S):
            return match[1], text[match.end() :]
    line, newline, rest = text.partition("\n")
    return line, newline + rest


def _tidy(text: str) -> str:
    text = without_markup(without_pleasantries(text.strip()))
    if "\n" not in text:
        text = re.sub(r"\A[-*•>] (?=[\w$(])(?!\d)", "", text)
    text = text.removesuffix(".").rstrip()
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[2].strip().removesuffix(".") if wrapped else text
