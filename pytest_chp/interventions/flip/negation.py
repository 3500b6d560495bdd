"""Reverse one clause by taking its negation away, or by giving it one."""

import re

from pytest_chp.interventions.flip.edits import Edit, delete, prepend, reword
from pytest_chp.interventions.flip.verbs import AUXILIARIES, PAST, Verb, finite_verb, third_person
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

_DETERMINER = r"no one|no(?=[*_]* [\w$*`])|none(?= \w)|nothing|nobody|neither"
NEGATOR = lazy_pattern(
    rf"(?<![\w-])(?:not(?! only)|cannot|[a-z]+n't|never|without|{_DETERMINER})(?![\w-])", re.I | re.ASCII
)
_AFFIRMED = {
    "cannot": "can", "can't": "can", "won't": "will", "shan't": "shall", "ain't": "is", "none": "some",
    "nothing": "something", "nobody": "somebody", "no one": "someone", "without": "with",
}  # fmt: skip
_AFTER_AFFIRMING = {
    "any": "some",
    "anything": "something",
    "anyone": "someone",
    "yet": "already",
}
_AFTER_NEGATING = {"some": "any", "something": "anything", "someone": "anyone", "already": "yet"}
_MASS_NOUNS = word_set("""
    evidence damage fraud debt information proof documentation money data time risk approval consent
    activity history collateral income downtime coverage sense cash access intent harm knowledge control
    insurance
""")
_PREPOSITION = "of|on|in|for|to|at|from|with|by|about|against|regarding"
_NOUN_PHRASE_END = lazy_pattern(
    rf" (?:{_PREPOSITION}|that|or|and|found|today|yesterday|\w+ed(?= *$| (?:{_PREPOSITION})\b))\b|[.,;:)]|$"
)
_INTENSIFIER = (
    r"(?:well|still|also|far|just|only|clearly|comfortably|easily|safely|slightly|significantly|indeed"
    r"|definitely|much|fully|way|barely)"
)
_LEADING_INTENSIFIER = lazy_pattern(rf" {_INTENSIFIER}(?= )", re.I)
_TRAILING_INTENSIFIER = lazy_pattern(rf"\b{_INTENSIFIER} $", re.I)
_SENTENCE_ADVERB = lazy_pattern(
    r" (?:therefore|thus|then|arguably|likely|probably|most likely)(?= (?!that|to\b))"
)
_PERFECT = lazy_pattern(
    r" (?:\w+ly |already |also |now )?[*_]*"
    r"(?!(?:red|green|golden|wooden|open|ten|seven|eleven|\w+teen|children|(?:wo)?men)\b)"
    r"(?:\w+(?:ed|en)|\w*(?:gone|done|[^ ]own|ought|aught)|run|begun|become)\b"
)
_MANNER = lazy_pattern(r"(?<= )[a-z]+(?:[dtes]|al|ul|ng)ly $")
_SUBORDINATOR = lazy_pattern(r"\b(?:when|where|who|with|for|possible that)\b")
_PAST_FORMS = frozenset(PAST.values())
_NEXT_WORD = lazy_pattern(r" [*_]*([A-Za-z]+)")
_QUANTIFIED = lazy_pattern(r"[\s*_\x00]*(?:(all|every|everything|everyone)|(some)|(an?))\b", re.I)
_RELATION = (
    r"within|inside|outside|above|below|over|under|beyond|past(?= the)"
    r"|(?:more|less|greater|fewer|higher|lower|longer|shorter|older|larger|smaller) than"
)
_COMPARING_PHRASE = lazy_pattern(
    rf" (?:{_INTENSIFIER} )?(?:{_RELATION}) (?:the|our|what) (?!policy|rule|terms)"
)
_QUALITY = r"eligible|compliant|valid|satisfied|met|allowed|present|sufficient|acceptable|exceeding|meeting"
_PREDICATE = lazy_pattern(rf"\b(?:{_INTENSIFIER} )?({_RELATION}|{_QUALITY})\b", re.I)
# "Receipt provided" is a passive with its verb left out; "tests passed" is not.
_INTRANSITIVE = word_set("""
    pass fail succeed arrive expire occur happen work change increase decrease win lose
""")


def negate(clause: str) -> list[Edit]:
    """Empty when there is no safe way."""
    verb, negator = finite_verb(clause), NEGATOR.search(clause)
    if negator and not (verb and _is_subordinate(clause, verb, negator)):
        return _affirm(clause, negator, verb) + _agree(clause, negator.end(), _AFTER_AFFIRMING)
    predicate = _PREDICATE.search(clause)
    # In "longer than the 5 years the board allows", the verb belongs to the noun.
    if verb and not _COMPARING_PHRASE.match(clause):
        return _deny(clause, verb) + _agree(clause, verb.end, _AFTER_NEGATING)
    if predicate:
        word = predicate[1].lower()
        return [reword(clause, predicate.span(), f"not {word}")]
    return []


def _is_subordinate(clause: str, verb: Verb, negator: re.Match[str]) -> bool:
    """Whether the negation is about something other than the main verb: "arrived without a box"."""
    between = clause[verb.end : negator.start()]
    return negator[0].lower() == "without" or bool(_SUBORDINATOR.search(between))


def _agree(clause: str, start: int, swaps: dict[str, str]) -> list[Edit]:
    words = re.compile(r"\w+").finditer(clause, start)
    word = next((word for word in words if word[0] in swaps), None)
    if word and word[0] == "any":
        return [Edit(*word.span(), _article(clause[word.end() :], None) or "some")]
    return [reword(clause, word.span(), swaps[word[0]])] if word else []


def _affirm(clause: str, negator: re.Match[str], verb: Verb | None) -> list[Edit]:
    word, (start, end) = negator[0].lower(), negator.span()
    if word in _AFFIRMED:
        return [reword(clause, (start, end), _AFFIRMED[word])]
    if word == "no":
        return [_affirm_noun(clause, start, end, verb)]
    if word == "neither":
        return [reword(clause, (start, end), "either" if " nor " in clause else "one")] + [
            Edit(*nor.span(), "or") for nor in re.finditer(r"\bnor\b", clause)
        ]
    if support := re.search(r"\b(does|do|did)(?: not|n't)$", clause[:end], re.I):
        following = re.match(r" ([a-z]+)\b", clause[end:])
        if following and following[1] in PAST:
            base = following[1]
            form = {"do": base, "does": third_person(base), "did": PAST[base]}[support[1].lower()]
            return [reword(clause, (support.start(), end + following.end()), form)]
    if word.endswith("n't"):
        return [Edit(end - 3, end, "")]
    if hedge := re.match(r" (?:necessarily|even|quite)(?= \w)", clause[end:]):
        end += hedge.end()
    return [delete(clause, start, end)]


def _affirm_noun(clause: str, start: int, end: int, verb: Verb | None) -> Edit:
    rest = clause[
        end : verb.start if verb and verb.start > end and verb.word in AUXILIARIES else None
    ].rstrip()
    if re.match(r" longer\b(?! than)", rest):
        return reword(clause, (start, end + len(" longer")), "still")
    if re.match(r" \w+ than\b", rest):
        return delete(clause, start, end)
    if article := _article(rest, verb):
        return reword(clause, (start, end), article)
    is_subject = not clause[:start].strip(" *_")
    return reword(clause, (start, end), "some") if is_subject else delete(clause, start, end)


def _article(rest: str, verb: Verb | None) -> str:
    """The indefinite article for the noun phrase that opens `rest`; empty for a plural or a mass noun."""
    words = re.findall(r"[a-z-]+", _NOUN_PHRASE_END.split(rest.rstrip(" ."), maxsplit=1)[0].lower())
    if verb and verb.word in words[1:]:
        words = words[: words.index(verb.word, 1)]
    if not words or words[-1] in _MASS_NOUNS or re.search("[^su]s$", words[-1]):
        return ""
    return "an" if re.match("[aeio]|un", words[0]) else "a"


def _deny(clause: str, verb: Verb) -> list[Edit]:
    if re.search(r"\bthere $", clause[: verb.start], re.I) and re.match(r" \d", clause[verb.end :]):
        return []  # "There are not 9" is no English; another count reverses it.
    if verb.word in ("are", "were") and (both := re.match(r"\W*(both) ", clause[: verb.start], re.I)):
        if " and " in clause[: verb.start]:
            return [delete(clause, *both.span(1)), Edit(verb.end, verb.end, " not both")]
        return [prepend(clause, both.span(1), "not")]
    if quantified := _QUANTIFIED.match(clause[: verb.start]):
        if quantified[1]:
            return [prepend(clause, quantified.span(1), "not")]
        if quantified[2]:
            return [reword(clause, quantified.span(2), "none" if " of " in clause[: verb.start] else "no")]
    if verb.word in ("has", "have", "had") and not _is_perfect(clause, verb):
        helper = {"has": "does", "have": "do", "had": "did"}[verb.word]
        verb = verb._replace(helper=helper, base="have")
    elif verb.word in ("does", "do", "did") and not _is_emphatic(clause, verb):
        verb = verb._replace(helper=verb.word, base="do")
    before = _TRAILING_INTENSIFIER.search(clause, 0, verb.start)
    span = (before.start() if before else verb.start, verb.end)
    if verb.word.endswith(("ed", "found", "met", "paid")) and _is_bare_passive(clause, verb):
        return [reword(clause, span, f"not {verb.word}")]
    if verb.helper:
        if not before and (adverb := _MANNER.search(clause, 0, verb.start)):
            return [reword(clause, (adverb.start(), verb.end), f"{verb.helper} not {adverb[0]}{verb.base}")]
        return [reword(clause, span, f"{verb.helper} not {verb.base}")]
    if verb.word not in AUXILIARIES and "'" not in verb.word:
        return [reword(clause, span, f"never {verb.word}")]
    return [_deny_auxiliary(clause, verb, span[0])]


def _deny_auxiliary(clause: str, verb: Verb, start: int) -> Edit:
    is_existential = re.search(r"\bthere(?: \w+|'s)$", clause[: verb.end], re.I)
    if is_existential and (article := re.match(r" (?:an?|some)\b", clause[verb.end :])):
        return Edit(verb.end, verb.end + article.end(), " no")
    if adverb := _SENTENCE_ADVERB.match(clause, verb.end):
        return Edit(adverb.end(), adverb.end(), " not")
    intensifier = _LEADING_INTENSIFIER.match(clause, verb.end)
    negated = {"can": "cannot", "might": "would not"}.get(verb.word, f"{verb.word} not")
    return reword(clause, (start, intensifier.end() if intensifier else verb.end), negated)


def _is_perfect(clause: str, verb: Verb) -> bool:
    following = _NEXT_WORD.match(clause, verb.end)
    return bool(_PERFECT.match(clause, verb.end) or (following and following[1] in _PAST_FORMS))


def _is_emphatic(clause: str, verb: Verb) -> bool:
    following = _NEXT_WORD.match(clause, verb.end)
    return not following or following[1] in PAST or following[1] == "indeed"


def _is_bare_passive(clause: str, verb: Verb) -> bool:
    ends_here = re.match(r"[*_]*(?: by\b|[ .)]*$)", clause[verb.end :])
    has_actor = re.search(r"(?i)\b(?:it|he|she|we|they|i) $", clause[: verb.start])
    return bool(ends_here) and not has_actor and verb.base not in _INTRANSITIVE
