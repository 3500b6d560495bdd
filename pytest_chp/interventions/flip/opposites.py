"""The ways to say the opposite of one clause: another comparison, another verdict word, or a negation."""

import re

from pytest_chp.interventions.clauses import COMPARISON, MARK, PREPOSITION, SIGN, VERDICT
from pytest_chp.interventions.flip.negation import affirmed, denied, find_verb
from pytest_chp.interventions.vocabulary import (
    CEILINGS,
    HIGHER,
    LIMITS,
    LOWER,
    OPPOSITES,
    any_of,
    cased_like,
    replaced,
)
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import NEGATORS

_NEGATOR = lazy_pattern(any_of(NEGATORS | {"cannot"}), re.I)
_SPOKEN = {"can't": "cannot", "won't": "will not", "it's": "it is", "there's": "there is"}
_CONTRACTION = lazy_pattern(rf"{any_of(_SPOKEN)}|(?<=\w)n't\b", re.I)
_STRESS = lazy_pattern(
    rf"\b(?:(?:well|far|comfortably|slightly|just|only|significantly|much) (?={COMPARISON})"
    r"|(?:still|also|indeed|clearly|definitely|actually|fully|very|quite|now) )",
    re.I,
)
# With any of these, a "not" might deny something other than the clause, or leave it ungrammatical.
_UNSURE = lazy_pattern(
    r"[,;:()|=?*]|\b(?:if|unless|whether|when\w*|while|until|(?:al)?though|(?<!are )(?<!not )where|what|how"
    r"|why"
    r"|which|who|because|since|as(?! final| an? )|so|but|nor|n?either|any\w*|too$|yet|already|instead|rather"
    rf"|may|might|could|would|assum\w+|suppose|let|by \W?\d+)\b|^{MARK} is (?:not )?{MARK}$",
    re.I,
)
# These are harmless once the predicate has gone on to a preposition.
_UNSURE_OF_SCOPE = lazy_pattern(
    r"^(?:one|two|three|four|five) |\b(?:and|or|both|all|each|every\w*|some\w*|many|few|several|only|just"
    r"|again"
    r"|even \w+|always|often|usually|typically|generally|necessarily|probably|likely \w+|without"
    r"|ha(?:s|ve) to|needs? to)\b",
    re.I,
)
_NO_VERB = r"(?!(?:is|are|was|has|have|can|will) )[\w()-]+"
# Each sets aside words that do not bear on the negation, and leaves a plain clause as `core`.
_FRAMES = [
    lazy_pattern(
        r"(?P<before>)(?P<core>.+? (?:is|was|are|refers to) (?:not )?(?:(?:an?|the) .+?|one|plausible"
        r"|likely|true))"
        r"(?P<after> (?:that|who) (?:(?!\bany)[^,;:])+)"
    ),
    lazy_pattern(
        rf"(?P<before>[Tt]he(?: {_NO_VERB}){{1,6}} (?:that|who)(?: (?!not){_NO_VERB}){{1,10}} )"
        r"(?P<core>(?:is|are) .+)(?P<after>)"
    ),
    lazy_pattern(rf"(?P<before>)(?P<core>.+ is (?:not )?{VERDICT})(?P<after>) and [^,]+"),
]
_ALL = lazy_pattern(r"((?:these are |they are )?)((not )?all) (\S+ .+)", re.I)

_SIGN = lazy_pattern(rf"{SIGN}|[!=]=(?!=)|≠")
_OTHER_COMPARISON = HIGHER | LOWER | {"==": "!=", "!=": "==", "≠": "="}
_COMPARES = lazy_pattern(
    rf"(?:(?P<predicate>^|\b(?:is|are|was|falls) |(?=exceeds))|\bfinished |(?={COMPARISON} (?:limit|budget)$)"
    rf"|(?!within|inside|outside|past|beyond)(?={COMPARISON} (?:\W?\d|the (?:\S+ )?(?:limit|budget))))"
    rf"(?P<words>{COMPARISON})(?= (?!review|way)\S)",
    re.I,
)
_VERDICT_WORD = lazy_pattern(
    r"(?:\b(?:is|are|was|were|must be|been|arrived) |^(?:(?!has |an? |the |too )\w+ ){0,2}|(?=pass|fail))"
    rf"(?P<word>{any_of(OPPOSITES)})(?=$| (?:for|under|with)\b| risk$)",
    re.I,
)
_IS_NEVER_NEGATED = lazy_pattern(r"yes|true|ok|pass|fail|\w+ed (?:late|on time)", re.I)


@read_once
def compares(clause: str) -> bool:
    return bool(_SIGN.search(clause) or re.search(COMPARISON, clause, re.I))


def with_other_sign(clause: str) -> str | None:
    signs = list(_SIGN.finditer(clause))
    return replaced(signs[0], _OTHER_COMPARISON[signs[0][0]]) if len(signs) == 1 else None


def opposites(clause: str) -> list[str]:
    """Each reverses the clause once, the most natural first. `clause` has no closing punctuation."""
    text = _CONTRACTION.sub(lambda found: cased_like(found[0], _SPOKEN.get(found[0].lower(), " not")), clause)
    if _SIGN.search(text):
        is_plain = not (_NEGATOR.search(text) or re.search(r",\D|\b(?:if|is|or|and|for)\b", text, re.I))
        return [flipped] if is_plain and (flipped := with_other_sign(text)) else []
    text = cased_like(text[:1], _STRESS.sub("", text if text.count("**") % 2 else text.replace("**", "")))
    for frame in _FRAMES:
        if found := frame.fullmatch(text):
            return [found["before"] + core + found["after"] for core in opposites(found["core"])]
    if found := _ALL.fullmatch(text):
        return [replaced(found, "all" if found[3] else "not all", 2)] if _negations(found[4]) == 0 else []
    negations = _negations(text)
    flipped_texts = [affirmed(text)] if negations == 1 else _denials(text) if negations == 0 else []
    return list(dict.fromkeys(filter(None, flipped_texts)))


def _negations(text: str) -> int | None:
    """How many the clause has, or None if it is not plain enough to tell what they deny."""
    plain, comparisons = re.subn(COMPARISON, "", text, flags=re.I)
    plain = re.sub(r"(?<=\d),(?=\d)|\(\W?\d[\d.,]*(?:%| [a-z]+)?\)", "", plain)
    verb = find_verb(plain)
    phrase = verb and re.compile(rf" {PREPOSITION}(?<!to)").search(plain, verb.end())
    core = plain[: phrase.start()] if phrase else plain
    if comparisons > 1 or _UNSURE.search(plain) or _UNSURE_OF_SCOPE.search(core):
        return None
    return len(_NEGATOR.findall(core))


def _denials(text: str) -> list[str | None]:
    negated = denied(text)
    if found := _COMPARES.search(text):
        others = [replaced(found, words, "words") for words in _other_comparisons(found)]
        # "Not at least" is no way to speak, and "has not lasted 90 minutes" denies the figure.
        if re.match("outside|at |no|short", found["words"], re.I) or found["predicate"] is None:
            return [*others]
        negated = negated or (None if found.start() else replaced(found, f"not {found['words'].lower()}"))
        return [*others[:1], negated, *others[1:]] if re.search(r"\d", text) else [negated, *others]
    if not negated or not (found := _VERDICT_WORD.search(text)):
        return [negated]
    other = replaced(found, OPPOSITES[found["word"].lower()], "word")
    if re.match(r"un|non-|in(?! )|im|out|false|missing", found["word"], re.I) or _IS_NEVER_NEGATED.fullmatch(
        text
    ):
        return [other]
    is_label = found.start("word") == 0 or re.match("pass|fail|succe|true", found["word"], re.I)
    return [other, negated] if is_label else [negated, other]


def _other_comparisons(found: re.Match[str]) -> list[str]:
    """A ceiling has several ways to be kept or broken, and an agent may know only one of them."""
    words, rest = found["words"].lower(), found.string[found.end() :]
    is_ceiling, is_period = re.search(any_of(CEILINGS), rest), re.search("window|deadline|period", rest)
    if words in ("under", "over", "past") and not re.search(rf"\d|{any_of(LIMITS)}", rest):
        return []  # "Under warranty" compares nothing.
    if words == "within" and (is_ceiling or re.match(r" \W?\d", rest)):
        return ["outside", "over"] if is_period else ["over", "outside"]
    if words == "exceeds" and is_ceiling:
        return ["is within"]
    if words in ("over", "above") and is_ceiling:
        return ["within"] if is_period else ["within", _OTHER_COMPARISON[words]]
    return [_OTHER_COMPARISON[words]]
