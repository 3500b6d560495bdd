"""Reverse what is written in signs and values: `12 <= 30`, `sanctioned: True`, a tick in a table."""

import re

from pytest_chp.interventions.flip.edits import Edit, reword
from pytest_chp.interventions.flip.words import word_pairs

_OPPOSITE_SIGN = word_pairs(r"""
    <=:> >=:< <:>= >:<= ==:!= !=:== ===:!== !==:=== ≤:> ≥:< ≠:= \leq:> \le:> \geq:< \ge:< \neq:= \ne:=
    \lt:\geq \gt:\leq
""")
_FLOOR_SIGN = r">=|≥|\\geq?\b|\\lt\b|<(?![=<-]|/?[a-z]+>)"
_OTHER_SIGN = r"<=|[!=]==?|≤|≠|\\leq?\b|\\neq?\b|\\gt\b|(?<![a-z])>(?!>)"
_LEFT_OPERAND = r"(?:(?<=[\w)%\"'*`$€}])|(?<=[\w)%\"'*`$€}] ))"
_RIGHT_OPERAND = r"(?= ?(?:[\w$€£\"'*`\\]|[-(.]\w))"
COMPARISON_SIGN = re.compile(
    rf"(?=[<>=!≤≥≠\\]){_LEFT_OPERAND}(?:(?P<floor>{_FLOOR_SIGN})|{_OTHER_SIGN}){_RIGHT_OPERAND}"
)

_OPPOSITE_VALUE = word_pairs("""
    true:false false:true yes:no no:yes pass:fail fail:pass passed:failed failed:passed ok:failed ✓:✗ ✗:✓
    ✔:✘ ✘:✔ ✅:❌ ❌:✅
""")
_WORD_VALUE = "true|false|yes|no|pass(?:ed)?|fail(?:ed)?|ok"
_VALUE = re.compile(
    rf"(?:(?:[:=|→⇒?(]|->|=>|^|\bis(?= \W*(?:true|false)))[ *`\"']*({_WORD_VALUE})(?=[*`\"']*(?:[.,;)}}|]| [|(—-]| \w+=| *$))"
    r"|([✓✗✔✘✅❌]))",
    re.I,
)
_WORKING = re.compile(r"\b(?:and|or|not) (?:True|False)\b")


def reverse_sign(clause: str) -> list[Edit]:
    """A chain such as `1 < 2 < 4` is left alone: it is an ordering, not one comparison."""
    signs = list(COMPARISON_SIGN.finditer(clause))
    if len(signs) != 1:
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
    return [edit for edit in reverse_value(clause) if not edit.text.isascii()]
