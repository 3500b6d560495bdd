"""Reverse what is written in signs and values: `12 <= 30`, `sanctioned: True`, a tick in a table."""

import re

from pytest_chp.interventions.flip.edits import Edit, reword
from pytest_chp.interventions.flip.words import word_pairs
from pytest_chp.text.patterns import lazy_pattern

_OPPOSITE_SIGN = word_pairs(r"""
    <=:> >=:< <:>= >:<= ==:!= !=:== ===:!== !==:=== ≤:> ≥:< ≠:= \leq:> \le:> \geq:< \ge:< \neq:= \ne:=
    \lt:\geq \gt:\leq
""")
_FLOOR_SIGN = r">=|≥|\\geq?\b|\\lt\b|<(?![=<-]|/?[a-z]+>)"
_OTHER_SIGN = r"<=|[!=]==?|≤|≠|\\leq?\b|\\neq?\b|\\gt\b|(?<![a-z])>(?!>)"
_LEFT_OPERAND = r"(?:(?<=[\w)%*$€}])|(?<=[\w)%\"'*`$€}] ))"
_RIGHT_OPERAND = r"(?= ?(?:[\w$€£\"'*`\\]|[-(.]\w))"
COMPARISON_SIGN = lazy_pattern(
    rf"(?=[<>=!≤≥≠\\]){_LEFT_OPERAND}(?:(?P<floor>{_FLOOR_SIGN})|{_OTHER_SIGN}){_RIGHT_OPERAND}"
)

_OPPOSITE_VALUE = word_pairs("""
    true:false false:true yes:no no:yes pass:fail fail:pass passed:failed failed:passed ok:failed
    none:present ✓:✗ ✗:✓ ✔:✘ ✘:✔ ✅:❌ ❌:✅
""")
_WORD_VALUE = "true|false|yes|no|pass(?:ed)?|fail(?:ed)?|ok|(?<!= )(?<!=)none"
_MARKS = "✓✗✔✘✅❌"
_VALUE_LEAD = (
    rf"(?:[:=|→⇒?(>]|^|(?<=[{_MARKS}])\ufe0f?|\b(?:is|returned|returns|evaluates to)(?= \W*(?:true|false)))"
    r"[ *`\"']*"
)
_VALUE_END = rf"(?=[*`\"']*(?:[.,;)}}|]| [|(—{_MARKS}-]| \w+=| *$))"
_VALUE = lazy_pattern(rf"{_VALUE_LEAD}({_WORD_VALUE}){_VALUE_END}|([{_MARKS}])", re.I | re.ASCII)
_JUDGEMENT = lazy_pattern(
    r"\d (?:is (?:not )?(?:correct|incorrect|wrong|satisfied|met)|is not true|does not hold|holds)"
)
_CHAIN = lazy_pattern(r"[^<>][<>] ?\d+ ?[<>] ?\d")
_WORKING = lazy_pattern(r"\b(?:and|or|not) (?:True|False)\b")


def is_chain(text: str) -> bool:
    """Whether signs link three or more items, as in `1 < 2 < 4`: an ordering, not one comparison."""
    return _CHAIN.search(text) is not None


def is_judged(text: str) -> bool:
    """Whether words judge a comparison, as in "5 < 2 is not correct". They are what to reverse."""
    return _JUDGEMENT.search(text) is not None


def reverse_sign(clause: str) -> list[Edit]:
    signs = list(COMPARISON_SIGN.finditer(clause))
    if len(signs) != 1 or is_judged(clause):
        return []
    return [Edit(*signs[0].span(), _OPPOSITE_SIGN[signs[0][0]])]


def reverse_value(clause: str) -> list[Edit]:
    """Of the working `A = not True = False`, only the last value is the result."""
    values = [match.span(match.lastindex or 0) for match in _VALUE.finditer(clause)]
    if _WORKING.search(clause):
        values = values[-1:]
    return [reword(clause, span, _OPPOSITE_VALUE[clause[slice(*span)].casefold()]) for span in values]


def reverse_marks(clause: str) -> list[Edit]:
    """Ticks and crosses only, to go with a reversal of the words beside them."""
    return [] if clause.isascii() else [edit for edit in reverse_value(clause) if edit.text in _MARKS]
