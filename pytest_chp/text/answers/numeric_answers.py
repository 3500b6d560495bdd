"""Pick the number that an answer gives as its result."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from pytest_chp.text.answers.clauses import Clause, Role
from pytest_chp.text.answers.free_text import differ_both_ways, names_in
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.words import NEGATORS, content_stems, words_of


@dataclass(frozen=True, slots=True)
class Result:
    """A quantity, with the text of the clause that its offsets refer to."""

    quantity: Quantity
    text: str

    @property
    def before(self) -> str:
        return self.text[max(0, self.quantity.start - 60) : self.quantity.start]

    @property
    def after(self) -> str:
        return self.text[self.quantity.end : self.quantity.end + 60]


_BOUND = lazy_pattern(
    r"(?:\b(?:than|at least|at most|up to|over|under|above|below|between|maybe|perhaps|or)|[<>≤≥≠]=?|!=) ?$",
    re.I,
)
_YEAR_BOUND = lazy_pattern(r"\b(?:before|after|until) [12]\d{3}$", re.I)
_OPEN_ENDED = lazy_pattern(r" ?(?:or\b|\+$|(?:[-–]|to) ?\$?\d|[²³^√π!]\S|[²³π]|\\?(?:pi|sqrt)\b)", re.I)
_OPERAND_AFTER = lazy_pattern(r" ?[-+*/×÷x^] ?[$(]?\d|:\d|[a-z ]{0,12}=")
_OPERAND_BEFORE = lazy_pattern(r"\d ?[-–:] ?$|[\d)] ?[+*/×÷x^] ?$|(?:sqrt|√)[({]?$|\d to $")
_ANNOUNCED = lazy_pattern(
    r"(?:[=≈]|\b(?:total(?: \w+)? (?:of|is)|totals|totall?ing|equals|comes to|leaving)) ?$", re.I
)
_PREDICATE = lazy_pattern(r"\b(?:is|are|was|were|be|costs?|weighs?) $", re.I)
_LEFT_OVER = lazy_pattern(r"(?: \w+)? (?:left|remain\w*|in total|altogether|in all)\b", re.I)
_NOT_NOUNS = frozenset(content_stems("left remaining in total altogether each per every more now at on by"))
_UPWARD = frozenset(content_stems("up gain profit more rise rose higher above north east later after pm"))
_DOWNWARD = frozenset(
    (*content_stems("down loss lose lost less fewer fall fell lower below south west earlier before"), "am")
)


def read_result(clauses: list[Clause], question: str | None) -> Result | None:
    """The one number given as the result; None for a bound, a range, or several with none singled out."""
    found = [(c, Result(q, c.text)) for c in clauses for q in find_quantities(c.text)]
    corrected = max((c.sentence for c in clauses if c.role is Role.CORRECTION), default=0)
    found = [(c, r) for c, r in found if c.sentence >= corrected and not _is_pronoun(r)]
    if any(clause.words[0] == "or" for clause, _ in found):
        return None
    found = [(c, r) for c, r in found if not c.asks and not NEGATORS.intersection(words_of(r.before)[-3:])]
    main = [(c, r) for c, r in found if c.role not in (Role.REASON, Role.ASIDE, Role.CONDITION)]
    found = main or [(c, r) for c, r in found if c.role is Role.REASON]
    conclusions = [c for c, _ in found if c.role is Role.CONCLUSION]
    if conclusions:
        found = list(dropwhile(lambda entry: entry[0] is not conclusions[-1], found))
    result = _single_out([r for _, r in found if not _is_operand(r)], question)
    if result is None or _BOUND.search(result.before) or _OPEN_ENDED.match(result.after):
        return None
    written = result.text[result.quantity.start : result.quantity.end]
    return None if _YEAR_BOUND.search(result.before + written) else result


def same_result(a: Result, b: Result) -> bool | None:
    """Equal numbers are one answer unless they count, name or move different things."""
    same = same_amount(a.quantity, b.quantity)
    ours, theirs = (_context(r) for r in (a, b))
    if not same:
        return same
    if any((x - y) & _UPWARD and (y - x) & _DOWNWARD for x, y in ((ours, theirs), (theirs, ours))):
        return False
    nouns = [set(content_stems(r.after)[:2]) - _NOT_NOUNS for r in (a, b)]
    one_word_apart = len(ours - theirs) == len(theirs - ours) == 1 and not (ours ^ theirs) & _NOT_NOUNS
    if one_word_apart or differ_both_ways(names_in(a.text), names_in(b.text)):
        return None
    return None if all(nouns) and max(len(ours), len(theirs)) <= 2 and not nouns[0] & nouns[1] else True


def _context(result: Result) -> set[str]:
    morning = {"am"}.intersection(words_of(result.after)[:1])
    return morning.union(content_stems(f"{result.before} {result.after}"))


def _is_pronoun(result: Result) -> bool:
    written = result.text[result.quantity.start : result.quantity.end].lower()
    determined = words_of(result.before)[-1:] in (
        ("the",),
        ("this",),
        ("that",),
        ("no",),
        ("each",),
        ("which",),
    )
    return written == "one" and (determined or result.after.startswith(" of"))


def _is_operand(result: Result) -> bool:
    worked = _OPERAND_AFTER.match(result.after) and (
        result.before or not result.after.lstrip().startswith("=")
    )
    return bool(worked or _OPERAND_BEFORE.search(result.before) or re.search(r"\d - $", result.before))


def _single_out(results: list[Result], question: str | None) -> Result | None:
    if not results:
        return None
    if _all_equal(results):
        return results[-1]
    announced = [r for r in results if _ANNOUNCED.search(r.before) or _LEFT_OVER.match(r.after)]
    if announced and announced[-1] is results[-1] and not _is_bare(results[0]):
        return results[-1]
    if _is_bare(results[0]) and not any(map(_is_bare, results[1:])) and results[1].before:
        return results[0]
    given = {quantity.value for quantity in find_quantities(question or "")}
    new = [result for result in results if result.quantity.value not in given]
    if new and _all_equal(new):
        return new[-1]
    if announced and announced[-1].text is results[-1].text:
        return announced[-1]
    # In "the age of all three is 25", the other numbers only describe the subject.
    one_clause = all(result.text is results[-1].text for result in results)
    if one_clause and [r for r in results if _PREDICATE.search(r.before)] == results[-1:]:
        return results[-1]
    return None


def _all_equal(results: list[Result]) -> bool:
    return all(same_amount(results[0].quantity, result.quantity) for result in results)


def _is_bare(result: Result) -> bool:
    return not result.before and len(words_of(result.after)) <= 1
