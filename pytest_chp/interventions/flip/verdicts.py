"""Choose the clauses that carry a sentence's verdict, and reverse them in step."""

import re
from collections.abc import Callable

from pytest_chp.interventions.flip.antonyms import has_negative_word, swap_antonym
from pytest_chp.interventions.flip.clauses import Clause, Role, split_clauses
from pytest_chp.interventions.flip.edits import Edit, reword
from pytest_chp.interventions.flip.negation import NEGATOR, negate
from pytest_chp.interventions.flip.polarity import clause_leans, overall_lean
from pytest_chp.interventions.flip.symbols import reverse_marks, reverse_sign, reverse_value
from pytest_chp.interventions.flip.thresholds import SHARE, find_comparison
from pytest_chp.interventions.flip.verbs import finite_verb
from pytest_chp.text.patterns import lazy_pattern

Reversal = Callable[[str], list[Edit]]

_CITED_RULE = (
    r"\b(?:policy|rules?|guidelines?|terms|regulations?)(?: \w+)? "
    r"(?:says|states?|allows?|requires?|permits?)\b|^\W*(?:policy|rule)\W*:"
)
_REQUIREMENT = (
    r"\bmust (?:be|have|not \w+) (?:\w+ ){0,3}(?:within|at|under|below|above|over|\W?\d)"
    r"|\d \w+ (?:is|are) required"
)
_GENERAL_PERMISSION = r"\b(?:refunds|returns|loans) are (?:only )?(?:allowed|accepted)"
_POLICY = lazy_pattern("|".join((_CITED_RULE, _REQUIREMENT, _GENERAL_PERMISSION)), re.I)
_NOT_A_PERIOD = r"(?!days?|hours?|months?|years?|weeks?)"
_PROBLEM_COUNT = lazy_pattern(rf"(?<![\w.,$#-])(\d+)(?=\**(?: {_NOT_A_PERIOD}[a-z]|[ .|}}]*$))")
_PROBLEM = lazy_pattern(
    r"fail|error|vulnerab|incident|flag|violation|default|chargeback|blocker|regression|issue"
    r"|late pay|missed",
    re.I,
)
_SPELLED_COUNT = lazy_pattern(r"\W*(one|two|three|four|five|several|multiple) (?!of\b)", re.I)
_OPENER = lazy_pattern(r"\W*(?:with|without|based on|according to|given|when|to|considering)\b", re.I)
_TRAILING_RESULT = lazy_pattern(
    r", (?:thereby )?(?:making|leading to|resulting in|causing|indicating|suggesting) [^,;:\d]+?(?=\.?$)"
)
_TRAILING_REASON = lazy_pattern(
    r"(?<=\w),? (?:because|(?:since|as)(?= (?:it|they|he|she|this|there) )) (?:[^;:\d()]|\B\d)+?(?=\.?$)"
)
_SECOND_PREDICATE = lazy_pattern(
    r",? and (?:(?:thus|therefore|so) )?(?:can|could|will|would|should|must|(?:has|have) \w+ly"
    r"|[a-z]{3,}(?:ed|s)(?= (?:the|an?) )) [^;:=]+?(?=\.?$)"
)
_RELATIVE_VERB = lazy_pattern(r"\b(?:who|that) $")
_MARKED_EXCESS = lazy_pattern(r"[✗✘❌]\W*(too) ", re.I)
_SINGLE_WORD = lazy_pattern(r"\W*[\w-]+\W*")


class Verdict:
    """`clauses` are those that would have to change for the sentence to say the opposite."""

    def __init__(self, text: str, *, english: bool) -> None:
        self._text, self._english = text, english
        clauses = split_clauses(text)
        leans = clause_leans(text, clauses) if english else [0] * len(clauses)
        claims = [
            (clause, lean) for clause, lean in zip(clauses, leans, strict=True) if not self._is_label(clause)
        ]
        facts = [(clause, lean) for clause, lean in claims if not _POLICY.search(self._words(clause))]
        self.quotes_policy = _POLICY.search(text) is not None and not any(lean for _, lean in facts[1:])
        self._facts = [clause for clause, _ in facts]
        self.lean = overall_lean([clause for clause, _ in facts], [lean for _, lean in facts])
        self.clauses = [clause for clause, lean in facts if self._bears_verdict(clause, lean)]
        self.concludes = any(clause.role is Role.CONSEQUENCE for clause in self.clauses)
        self.is_explicit = any(clause.role is not Role.CONSEQUENCE for clause in self.clauses) or bool(
            self.lean
        )
        if not self.clauses:
            self.clauses = self._main_clause([clause for clause, _ in claims])
        self._grounds = self._unstated_grounds([clause for clause, lean in facts if not lean])
        self._grounds += self._drawn_conclusion(clauses, [clause for clause, lean in facts if not lean])

    def negated(self) -> list[Edit]:
        edits = self._reverse(self.clauses + self._grounds, self._ordinarily) + reverse_marks(self._text)
        # Left standing, ", making it a gift" would still assert what the edit takes away.
        result = _TRAILING_RESULT.search(self._text)
        if result and edits and all(edit.end <= result.start() for edit in edits):
            edits.append(Edit(*result.span(), ""))
        # So would the reason that was given for it, or a second predicate that builds on it.
        for pattern in (_TRAILING_REASON, _SECOND_PREDICATE):
            rest = None if self.lean else pattern.search(self._text)
            if rest and edits and all(edit.end <= rest.start() for edit in edits):
                edits.append(Edit(*rest.span(), ""))
        return edits

    def with_antonyms(self) -> list[Edit]:
        return self._reverse(self.clauses, self._by_antonym) + reverse_marks(self._text)

    def last_negated(self) -> list[Edit]:
        """One negation only, for readers that count them."""
        return self._reverse(self.clauses[-1:], self._plainly)

    def is_fact(self, position: int) -> bool:
        """False inside a clause that quotes a policy."""
        return any(clause.start <= position < clause.end for clause in self._facts)

    def _unstated_grounds(self, neutral: list[Clause]) -> list[Clause]:
        """The reason given for a lone verdict, which must fall with it: "eligible because it was used"."""
        if len(self.clauses) != 1:
            return []
        if not self.lean:
            # "It is not wet, so we can go": the denial is what the conclusion rests on.
            denials = [c for c in neutral if c.role is Role.STATEMENT and NEGATOR.search(self._words(c))]
            return [c for c in denials[-1:] if self.concludes and c.end <= self.clauses[0].start]
        role = Role.STATEMENT if self.clauses[0].role is Role.CONSEQUENCE else Role.GROUND
        grounds = [clause for clause in neutral if clause.role is role and clause not in self.clauses]
        return [clause for clause in grounds[-1:] if not re.search(r"\d", self._words(clause))]

    def _drawn_conclusion(self, clauses: list[Clause], neutral: list[Clause]) -> list[Clause]:
        """In "Since A, B" and "B, because A", B falls with A."""
        if not self.clauses:
            return []
        first = self.clauses[0]
        if first.role is Role.GROUND and first != clauses[0]:
            earlier = [c for c in neutral if c.end <= first.start and not self._lacks_main_verb(c)]
            return [clause for clause in earlier if clause.role in (Role.STATEMENT, Role.CONSEQUENCE)][:1]
        if any(clause.role is not Role.GROUND for clause in self.clauses):
            return []
        mains = [c for c in neutral if c.role is Role.STATEMENT and finite_verb(self._words(c))]
        return [clause for clause in mains[-1:] if not re.search(r"\d", self._words(clause))]

    def _lacks_main_verb(self, clause: Clause) -> bool:
        """The verb of "the one who came last" only says who is meant."""
        words = self._words(clause)
        verb = finite_verb(words)
        return not verb or bool(_OPENER.match(words) or _RELATIVE_VERB.search(words, 0, verb.start))

    def _words(self, clause: Clause) -> str:
        return self._text[clause.start : clause.end]

    def _is_label(self, clause: Clause) -> bool:
        words = self._words(clause)
        is_followed = self._text.startswith(":", clause.end) and self._text[clause.end :].strip(":* ")
        if not is_followed or reverse_value(words) or reverse_sign(words):
            return False
        return len(words.split()) <= 4 or not finite_verb(words)

    def _bears_verdict(self, clause: Clause, lean: int) -> bool:
        if lean:
            return lean == self.lean
        words = self._words(clause)
        if clause.role is Role.CONSEQUENCE:
            return bool(self._plainly(words))
        if clause.role is Role.CONCESSION:
            return False
        compares = find_comparison(words) and re.search(r"\d|[<>=≤≥≠]", self._text)
        return bool(compares or (not self.lean and reverse_value(words)))

    def _main_clause(self, clauses: list[Clause]) -> list[Clause]:
        ranked = sorted(
            clauses,
            key=lambda clause: (
                self._lacks_main_verb(clause),
                clause.role is not Role.CONTRAST,
                clause.role is not Role.STATEMENT,
            ),
        )
        return next(([clause] for clause in ranked if self._plainly(self._words(clause))), [])

    def _reverse(self, clauses: list[Clause], reversal: Reversal) -> list[Edit]:
        return [
            Edit(edit.start + clause.start, edit.end + clause.start, edit.text)
            for clause in clauses
            for edit in reversal(self._words(clause))
        ]

    def _plainly(self, words: str) -> list[Edit]:
        values, marks = reverse_value(words), reverse_marks(words)
        if values != marks:
            return values
        edits = reverse_sign(words)
        if self._english and not edits:
            single = swap_antonym(words) if _SINGLE_WORD.fullmatch(words) else []
            edits = single or _reverse_count(words) or negate(words) or swap_antonym(words)
            if not edits and (excess := _MARKED_EXCESS.search(words)):
                edits = [reword(words, excess.span(1), "not too")]
        return edits + marks

    def _ordinarily(self, words: str) -> list[Edit]:
        return self._by_antonym(words) if has_negative_word(words) else self._plainly(words)

    def _by_antonym(self, words: str) -> list[Edit]:
        is_plain = self._english and not (
            NEGATOR.search(words) or reverse_value(words) or reverse_sign(words)
        )
        return (swap_antonym(words) if is_plain else []) or self._plainly(words)


def _reverse_count(words: str) -> list[Edit]:
    """The opposite of "2 tests failed" is that none did, not that two did not."""
    if (share := SHARE.search(words)) and not NEGATOR.search(words):
        full = share["count"] == share["whole"] or (_PROBLEM.search(words) and share["count"] != "0")
        return [Edit(*share.span("part"), "0" if full else share["whole"])]
    if (spelled := _SPELLED_COUNT.match(words)) and _PROBLEM.search(words) and not NEGATOR.search(words):
        return [reword(words, spelled.span(1), "no")]
    count = _PROBLEM.search(words) and _PROBLEM_COUNT.search(words)
    if not count or find_comparison(words) or NEGATOR.search(words):
        return []
    if count[1] == "1" and words[count.end() :].strip(" .*|}"):
        return [Edit(*count.span(), "no" if words[: count.start()].strip(" *") else "No")]
    return [Edit(*count.span(), "3" if count[1] == "0" else "0")]
