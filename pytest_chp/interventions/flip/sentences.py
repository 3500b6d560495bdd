"""Reverse an English sentence as a whole, so that its reason and its conclusion still agree."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from pytest_chp.interventions.clauses import VERDICT, Clause, Role, hide_quotations, split_clauses
from pytest_chp.interventions.flip.figures import find_figures
from pytest_chp.interventions.flip.limits import divide
from pytest_chp.interventions.flip.opposites import compares, opposites
from pytest_chp.interventions.flip.values import with_other_ticks
from pytest_chp.interventions.vocabulary import AUXILIARIES, LIMITS, any_of, cased_like
from pytest_chp.text.patterns import lazy_pattern

# A closing bracket belongs to the ending if a whole clause stands in the brackets.
_ENDING = lazy_pattern(
    r"(?:(?<= \()(?!\W?[\d.]+(?:%| [a-z]+)?\))[^(),]+(?P<bracket>\)))?(?P<marks>[ .!*✓✗✔✘✅❌\ufe0f]{0,12})$"
)
_RULE = lazy_pattern(
    r"\b(?:policy|rules?|terms)(?: \w+)? (?:says|states|allows|permits|is)\b|\b(?:must|requires?|needs?)\b"
    rf"|^(?:\w+ )?\w+s (?:are|can|may)\b|{any_of(LIMITS)}(?:(?: \w+)? is|:)? \W?\d",
    re.I,
)
# What the writer or the reader will do is an offer or a plan, unless it is the conclusion of a reason.
_INTENT = lazy_pattern(
    r"^(?:i|we)\b(?! (?:found|have an?|have no|are)\b)|^you (?:can|should)|'ll|\bwill\b", re.I
)
_SUPPOSED = lazy_pattern(
    r"\b(?:if|unless|suppos\w+|assuming|(?:case|option) \w+:|goal:|question:|task:)", re.I
)
_SAYS_MORE = lazy_pattern(
    r"[<>\\(]|,\D|n't\b|\b(?:not|no|each|all|both|only|the \d+ \w+s|divisible|prime|even|odd)\b|^\d+ is", re.I
)
_DEFINITION = lazy_pattern(
    r"\bis (?:given by|defined|known as|called)\b|^the [\w -]+ (?:of an? [\w -]+ is|measures|represents) ",
    re.I,
)
_UNFINISHED = lazy_pattern(r"\b(?:is|are|by|of|as|to|be)$|\bthe following\b")
_BARE_VERDICT = lazy_pattern(rf"(?:not )?{VERDICT}", re.I)
_MOST_CLAUSES = 4
_LONGEST_CONCESSION = 8
_LONGEST_FACT = 20


def reversals(sentence: str) -> Iterator[str]:
    """Every claim in it is reversed, or none is. Figures and quoted rules stay as they are."""
    clauses, finish = _read(sentence)
    # What stands before "but" is conceded, and holds either way.
    first = max((n for n, clause in enumerate(clauses) if clause.role is Role.CONTRAST), default=0)
    claims = {n: _opposites(clause) for n, clause in enumerate(clauses) if n >= first and _is_claim(clause)}
    if not claims or not all(claims.values()) or len(clauses) > _MOST_CLAUSES:
        return
    if not all(_fits(clause, n in claims, n > min(claims)) for n, clause in enumerate(clauses)):
        return
    leads = [clause.lead for clause in clauses]
    leads[first] = re.sub(r"\bbut\b", "and", leads[first]) if first else leads[first]
    for chosen in _choices(clauses, claims):
        yield finish("".join(leads[n] + chosen.get(n, clause.text) for n, clause in enumerate(clauses)))


def one_claim_reversed(sentence: str) -> str | None:
    """The opposite of the conclusion, or of the claim that the rest explains, with the rest left out.

    It serves where another clause cannot be reversed, and for an agent to which two negations cancel out.
    """
    clauses, finish = _read(sentence)
    if len(clauses) < 2:
        return None
    first, last = clauses[0], clauses[-1]
    is_explained = first.role is Role.MAIN and not clauses[1].lead.startswith((" and", " which"))
    candidates = [replace(last, lead="")] if last.role is Role.CONSEQUENCE else []
    if is_explained and all(clause.role is not Role.CONTRAST for clause in clauses):
        candidates.append(first)
    for clause in candidates:
        if len(clause.text.split()) > 2 and not (
            find_figures(clause.text) or _UNFINISHED.search(clause.text)
        ):
            for text in _opposites(clause):
                alone = finish(cased_like("a" if sentence[0].islower() else "A", clause.lead + text.strip()))
                alone = alone.replace("**", "") if alone.count("**") % 2 else alone
                return re.sub(r"\)(?=\W*$)", "", alone) if last.lead.startswith(" (") else alone
    return None


def only_measures(sentence: str) -> bool:
    """Whether it plainly gives figures of the case, and makes no claim that rests on them."""
    facts = [clause for clause in _read(sentence)[0] if not _RULE.search(clause.text)]
    is_plain = len(sentence.split()) <= _LONGEST_FACT and "=" not in sentence
    is_plain = is_plain and 0 < len(facts) == len(divide(sentence)[0])
    return is_plain and all(
        c.role in (Role.MAIN, Role.ADDITION) and _is_measure(c) and not _is_claim(c) for c in facts
    )


def _read(sentence: str) -> tuple[list[Clause], Callable[[str], str]]:
    """Its clauses, unless it only supposes, and what makes a sentence again of their reversal."""
    hidden, restore = hide_quotations(sentence)
    ending = (found["bracket"] or "") + found["marks"] if (found := _ENDING.search(hidden)) else ""
    clauses = [] if _SUPPOSED.search(hidden) else split_clauses(hidden.removesuffix(ending))
    return clauses, lambda text: restore(with_other_ticks(text + ending))


def _fits(clause: Clause, is_reversed: bool, follows_a_claim: bool) -> bool:
    """Whether the clause, reversed or as it was, can stand beside the others."""
    if clause.lead.startswith(" (") and not compares(clause.text):
        return not is_reversed
    if follows_a_claim and clause.role is Role.COMMENT:
        # "..., which is a contradiction" is about the claim before it, and does not turn with it.
        return bool(_BARE_VERDICT.fullmatch(clause.text))
    if is_reversed or (follows_a_claim and clause.role is Role.CONSEQUENCE):
        return is_reversed
    if find_figures(clause.text):
        return bool(_RULE.search(clause.text)) or _is_measure(clause)
    return len(clause.text.split()) <= _LONGEST_CONCESSION


def _is_measure(clause: Clause) -> bool:
    """Whether it gives one figure, or works one out, and says no more."""
    stated = clause.text.rpartition("=")[2]
    return len(find_figures(stated)) == 1 and not (_SAYS_MORE.search(stated) or _INTENT.search(stated))


def _is_claim(clause: Clause) -> bool:
    """False for one that only gives a figure, or quotes a rule with its limit."""
    text = clause.text
    if not find_figures(text) or re.match("(?:not |these are )?all ", text, re.I):
        return True
    measures, limits = divide(text)
    if _RULE.search(text) and not (measures and limits):
        return False
    return compares(text) or bool(limits and re.search(r"\b(?:exceed|meet|reach|miss|satisf)", text))


def _opposites(clause: Clause) -> list[str]:
    is_intent = _INTENT.search(clause.text) and clause.role is not Role.CONSEQUENCE
    shares_a_subject = clause.role is Role.CONTRAST and clause.text.partition(" ")[0] in AUXILIARIES | {"not"}
    is_general = clause.role is Role.REASON and re.search(r"^an? |\b(?:should|must)\b", clause.text)
    is_general = is_general or _DEFINITION.search(clause.text)
    return [] if is_intent or shares_a_subject or is_general else opposites(clause.text)


def _choices(clauses: list[Clause], claims: dict[int, list[str]]) -> Iterator[dict[int, str]]:
    """The new text of each claim, route by route."""
    for route in range(max(map(len, claims.values()))):
        yield {n: texts[min(route, len(texts) - 1)] for n, texts in claims.items()}
        # Claims that are only listed may point different ways, and nothing is concluded from them.
        if route == 0 and all(clause.role is Role.ADDITION for clause in clauses[1:]):
            yield from ({n: texts[0]} for n, texts in claims.items() if not compares(clauses[n].text))
