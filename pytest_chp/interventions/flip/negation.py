"""Give a plain clause a "not", or take its "not" away. There is no parser, so doubt means no edit."""

import re

from pytest_chp.interventions.clauses import DETERMINER, MARK, PREPOSITION, VERDICT
from pytest_chp.interventions.vocabulary import AUXILIARIES, PAST, any_of, cased_like, replaced, third_person
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

_THIRD_PERSONS = {third_person(verb): verb for verb in PAST}
_PASTS = {past: verb for verb, past in PAST.items()}
_NEEDS_NO_OBJECT = word_set("qualify comply apply match fit exist succeed arrive pass fail expire")
_UNCOUNTED = word_set("""
    evidence damage fraud debt information proof documentation money data time insurance collateral income
    coverage cash access activity consent approval sense
""")

_FINITE = lazy_pattern(any_of(AUXILIARIES - {"have", "do"}))
_BEFORE_A_NOUN = lazy_pattern(rf"{DETERMINER}|{PREPOSITION}|no|.*'s|.*ly", re.I)
_SUBJECT = lazy_pattern(
    rf"(?:(?:{DETERMINER}|that) )?(?:(?:{PREPOSITION} {DETERMINER} )?(?!{DETERMINER}|that )[^ ]+ ){{0,10}}",
    re.I,
)
_PARTICIPLE = lazy_pattern(
    r" (?:\w+ly )?(?:\w{2,}ed|been|\w+(?:[kvst]en|own)|made|met|paid|sent|gone|done|run|left|lost|found"
    r"|sold)\b"
)
_TERSE = lazy_pattern(
    rf"(?P<subject>(?:(?!{DETERMINER}|{PREPOSITION})[\w#'-]+ ){{0,3}}?)"
    rf"(?P<verdict>too \w+|(?!too|error|fraud|receipt){VERDICT})(?: {PREPOSITION}.*| risk)?",
    re.I,
)
_NO_SOMETHING = lazy_pattern(
    r"\bno (?!(?:one|other|more|further|such|way|need|matter)\b|.* than)"
    r"(?P<noun>(?:[a-z-]+(?<![^su]s) ){0,2}?[a-z-]+)"
    rf"(?=$| (?:{PREPOSITION}|{any_of(AUXILIARIES)}|exists?$|(?P<done>\w+ed|found)\b))",
    re.I,
)
_NOT = lazy_pattern(r"\b(?:(?P<helper>(?a:does|do|did)) not|not|never)\b ?(?P<next>\w*)", re.I)


def find_verb(text: str) -> re.Match[str] | None:
    """The first auxiliary, or else the first word that can only be the verb."""
    words = list(re.finditer(r"\S+", text))
    verbs = (word for word in words if _is_verb(text[: word.start()].split(), word[0], text[word.end() :]))
    return next((word for word in words if word[0] in AUXILIARIES), None) or next(verbs, None)


def _is_verb(before: list[str], word: str, rest: str) -> bool:
    previous = before[-1].lower() if before else ""
    if _BEFORE_A_NOUN.fullmatch(previous):
        return False
    if verb := _THIRD_PERSONS.get(word.lower()):
        return bool(rest) or verb in _NEEDS_NO_OBJECT
    has_object = bool(re.match(rf" {DETERMINER}", rest))
    is_plural = previous == "they" or bool(re.search("[^sui']s$", previous))
    if verb := _PASTS.get(word, word if is_plural and word in PAST else None):
        return bool(before) and (has_object or (verb in _NEEDS_NO_OBJECT and not re.match(" [a-z]+s$", rest)))
    if not before or is_plural or not re.fullmatch(r"(?!times|towards|besides)[a-z]{2,}[^sui']s", word):
        return False
    follows_subject = before[:-1] in (["The"], ["This"]) and re.match(rf" {PREPOSITION}(?<!of)", rest)
    return has_object or bool(follows_subject) or previous in ("it", "he", "she")


def denied(text: str) -> str | None:
    if not (found := find_verb(text)):
        terse = _TERSE.fullmatch(text)
        return terse and replaced(terse, f"not {terse['verdict'].lower()}", "verdict")
    subject, verb, rest = text[: found.start()], found[0].lower(), text[found.end() :]
    # A second verb, or a "that", opens a clause of its own.
    has_second_verb = _FINITE.search(rest) or any(
        word in _THIRD_PERSONS | _PASTS for word in subject.split()[2:]
    )
    if has_second_verb or re.search(r"\bthat\b", rest) or not _SUBJECT.fullmatch(subject):
        return None
    if subject.lower() == "there ":
        existing = re.match(r" an? " if verb in ("is", "was") else r" (?=[a-z ]+s\b)", rest)
        return existing and f"{subject}{verb} no {rest[existing.end() :]}"
    if verb in AUXILIARIES:
        predicate = _denied_auxiliary(verb, rest)
        return predicate and subject + predicate
    if rest.startswith(" to ") and verb.startswith("fail"):
        return None
    if verb in PAST:
        return replaced(found, f"do not {verb}")
    plain = _THIRD_PERSONS.get(verb) or re.sub(
        r"(?:(?<=ss|[sc]h)|(?<=[xo]))es$|s$", "", re.sub("ies$", "y", verb)
    )
    return replaced(found, f"did not {_PASTS[verb]}" if verb in _PASTS else f"does not {plain}")


def _denied_auxiliary(verb: str, rest: str) -> str | None:
    if verb in ("can", "must"):
        # "Must be signed" is a rule, and "cannot" is the opposite only of an inference.
        return (
            f"cannot{rest}"
            if verb == "can" or re.match(r" (?:be|have) (?!\w+ed\b|.* for .* to )", rest)
            else None
        )
    if verb in ("has", "have", "had") and not _PARTICIPLE.match(rest):
        owns = re.match(rf" (?:{DETERMINER}|[A-Z]|{MARK}|\w+(?: \w+)?$)", rest)
        return owns and {"has": "does", "have": "do", "had": "did"}[verb] + f" not have{rest}"
    if verb in ("does", "do", "did") and rest.lstrip().partition(" ")[0] not in PAST:
        return None
    return verb + re.sub(r"^(?: (?:therefore|thus|then)\b)?", r"\g<0> not", rest)


def affirmed(text: str) -> str | None:
    for negative, positive in (
        (r"\bno longer\b", "still"),
        (r"\bnone(?= of )", "some"),
        (r"\bcannot\b", "can"),
    ):
        if found := re.search(negative, text, re.I):
            return replaced(found, positive)
    if found := _NO_SOMETHING.search(text):
        return _with_something(found)
    if not (found := _NOT.search(text)) or re.search(r" that\b", text) or len(_FINITE.findall(text)) > 1:
        return None
    before, word = text[: found.start()].split(), found["next"]
    if found["helper"] and word:
        forms = {"do": word, "does": third_person(word), "did": PAST.get(word, f"did {word}")}
        return (
            None
            if word.endswith("ly") and word not in PAST
            else replaced(found, forms[found["helper"].lower()])
        )
    follows_verb = before and before[-1] in AUXILIARIES | {"therefore", "thus"}
    is_terse = word and len(before) <= 3 and not find_verb(" ".join(before))
    return replaced(found, word).rstrip() if follows_verb or is_terse else None


def _with_something(found: re.Match[str]) -> str:
    noun, is_subject = found["noun"], found.start() == 0
    is_plural = bool(re.search("[^su]s$", noun))
    is_counted = not is_plural and noun.split()[-1].lower() not in _UNCOUNTED
    article = ("an " if re.match("[aeio]|un", noun) else "a ") if is_counted else ""
    if found[0] == found.string:
        return cased_like(found[0][0], f"there {'are' if is_plural else 'is'} {article}{noun}")
    if is_subject and found["done"]:
        return replaced(found, noun)
    return replaced(found, f"some {noun}" if is_subject and is_plural else article + noun)
