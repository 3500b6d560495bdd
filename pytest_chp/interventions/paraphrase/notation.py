"""Put notation into words: arithmetic, relations, assignments and labels."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import AMOUNT, FINITE_VERB, any_of
from pytest_chp.interventions.paraphrase.lexicon import ADJECTIVE, COMMON_NOUN, DEGREE, PLURAL
from pytest_chp.interventions.paraphrase.sentence import HIDDEN, Change, Edit, Sentence, cased_like
from pytest_chp.text.patterns import lazy_pattern

_OPERATOR_WORDS = {"+": "plus", "÷": "divided by", "/": "divided by"}
_OPERATOR_WORDS |= dict.fromkeys("-−–", "minus") | dict.fromkeys("*×x·", "times")
_SPACED_OPERATOR = (
    r"(?<=[\w)%]) (?:[+*×÷/−·]|(?<=[\d)%] )[-–]|x(?= [$€£(]?\.?\d)(?<=[\d)%] x)) (?=[$€£(-]*\.?\d)"
)
_AFTER_UNIT = r"(?<=[a-z]) - (?=[$€£]?[\d.,]+ [a-z]+ ?=)"
_TIGHT_OPERATOR = r"(?<=[\d)%])(?:[+*×÷]| x|(?<!\b0)x)(?=[$€£(]*\.?\d)"
_BETWEEN_VARIABLES = r"(?<=\b[A-Za-z]) [+*×/-] (?=[A-Za-z]\b)"
_OPERATOR = lazy_pattern(f"{_SPACED_OPERATOR}|{_AFTER_UNIT}|{_TIGHT_OPERATOR}|{_BETWEEN_VARIABLES}")
# Written tight, these are also dates, ranges and fractions.
_DOUBTFUL_OPERATOR = lazy_pattern(r"(?<![\d/.-])[\d.]+(?P<sign>[-/])(?=[$€£]?[\d.]+ ?=)")
_RESULT_AHEAD = lazy_pattern(r"[^=:;]{0,120}(?:=|\bequals\b)")

_RELATION = lazy_pattern(r"(?<=[\w)%\ue000*]) ?(?P<sign>(?:[<>]=?|[≤≥≠]|!=|==))(?= ?[\w$€£(\ue000-])")
_EQUALS = lazy_pattern(r"(?<=[\w)%\]\ue000*]) ?= ?(?=[^\s=>])")
_NUMBER_AHEAD = lazy_pattern(rf"{AMOUNT}|[$€£]?{HIDDEN}")
# A step that is one bare pair is written for a parser, which splits it at the sign.
_RECORD = lazy_pattern(r"\w+=\w+")
_IS_AN_OBJECT = lazy_pattern(r"\b(?:returned|returns|with|has|shows|gives|got) \w+$")
_ARROW = lazy_pattern(r"(?<=\S) (?:->|=>|→|⇒) (?=\S)")
_HAS_VERB = lazy_pattern(rf"\b{FINITE_VERB}")

_LABEL = lazy_pattern(
    r"(?:^[^\w\ue000]{0,4}|(?<=[;,] ))[*_]*(?P<key>[^\W\d][\w ()'’/-]{0,50}?)(?P<colon>[*_]*:[*_]*)"
    r"(?= +\S|\s*$)"
)
_INSTRUCTION = lazy_pattern(
    "(?i)" + any_of("consider check take add subtract multiply divide find let look turn calculate") + " "
)
_NOUN_KEY = lazy_pattern(rf"(?i)(?:[a-z-]+ ){{0,2}}(?:{COMMON_NOUN}|stack|list|verdict|threshold)")
_PLAIN_VALUE = lazy_pattern(
    rf" +[*_]*(?:{DEGREE}{ADJECTIVE}|{AMOUNT}[\d,.]*(?:%| ?[A-Za-z]+)?)[*_]*(?:\.?$|[,;] | \()"
)

_FORMULA_RELATION = lazy_pattern(r"(?<![<>!=&])=|\\(?:le|ge)q?\b|[<>]")
_FORMULA = lazy_pattern(r"(?:\$\$?|\\[(\[])[^$]+(?:\$\$?|\\[)\]])\.?")


def arithmetic(sentence: Sentence) -> Iterator[Change]:
    """'3 + 4 = 7' becomes '3 plus 4 = 7'."""
    if "=" not in sentence.view and "equals" not in sentence.words:
        return
    edits = tuple(
        Edit(*match.span(), f" {_OPERATOR_WORDS[match[0].strip()]} ")
        for match in _OPERATOR.finditer(sentence.view)
        if match[0].strip() in "+*×÷" or _RESULT_AHEAD.match(sentence.view, match.end())
    )
    if edits:
        yield edits


def tight_arithmetic(sentence: Sentence) -> Iterator[Change]:
    """'9-4=5' becomes '9 minus 4=5'."""
    for match in _DOUBTFUL_OPERATOR.finditer(sentence.view):
        yield (Edit(*match.span("sign"), f" {_OPERATOR_WORDS[match['sign']]} "),)


def relations(sentence: Sentence) -> Iterator[Change]:
    """'12 <= 30' becomes '12 is <= 30'. The sign stays, because readers look for it."""
    view = sentence.view
    if _HAS_VERB.search(view):
        return
    edits: list[Edit] = []
    previous_end = None
    for match in _RELATION.finditer(view):
        chained = previous_end is not None and len(view[previous_end : match.start()].split()) == 1
        edits.append(Edit(match.start(), match.start("sign"), ", which is " if chained else " is "))
        previous_end = match.end()
    if edits:
        yield tuple(edits)


def assignments(sentence: Sentence) -> Iterator[Change]:
    """'ok=True' becomes 'ok is True'. Failing that, 'n=7' becomes 'n is = 7', which keeps the sign."""
    view = sentence.view
    numeric = []
    for match in _EQUALS.finditer(view):
        left = view[: match.start()]
        if left.count("(") > left.count(")"):
            continue
        if _NUMBER_AHEAD.match(view, match.end()) or _RECORD.fullmatch(view):
            numeric.append((Edit(*match.span(), " is = "),))
        else:
            yield (Edit(*match.span(), " equal to " if _IS_AN_OBJECT.search(left) else " is "),)
    yield from numeric


def arrows(sentence: Sentence) -> Iterator[Change]:
    """A chain of arrows may be an order or a route, so each is read as "then"."""
    found = list(_ARROW.finditer(sentence.view))
    if found:
        yield tuple(Edit(*match.span(), ", then " if len(found) > 1 else " leads to ") for match in found)


def labels(sentence: Sentence) -> Iterator[Change]:
    """'Risk: high' becomes 'Risk is high', and 'Ann: red' becomes 'The entry for Ann reads: red'."""
    for match in _LABEL.finditer(sentence.view):
        if _HAS_VERB.search(match["key"]) or _INSTRUCTION.match(match["key"]):
            continue
        start, end = match.span("key")
        verb = " are" if re.search(PLURAL, match["key"]) else " is"
        if not _NOUN_KEY.fullmatch(match["key"]):
            yield Edit(start, start, cased_like(match["key"], "the entry for ")), Edit(end, end, " reads")
        elif _PLAIN_VALUE.match(sentence.view, match.end()) and not (
            verb == " are" and re.match(rf" +{AMOUNT}", sentence.view[match.end() :])
        ):
            yield (Edit(*match.span("colon"), match["colon"].replace(":", "") + verb),)
        else:
            yield (Edit(end, end, f"{verb} as follows"),)


def formula(sentence: Sentence) -> Iterator[Change]:
    r"""Reword a premise that is one LaTeX formula: '$a < b$' becomes '$a \text{ is } < b$'."""
    if not _FORMULA.fullmatch(sentence.text):
        return
    for match in _FORMULA_RELATION.finditer(sentence.text):
        left = sentence.text[: match.start()]
        if left.count("{") == left.count("}"):
            yield (Edit(match.start(), match.start(), r"\text{ is } "),)
            return
