"""Find a clause's finite verb without a parser."""

import re
from functools import lru_cache
from typing import NamedTuple

from pytest_chp.interventions.flip.words import word_pairs
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import word_set

AUXILIARIES = word_set("""
    is are was were am can could will would shall should must may might has have had does do did
""")
_REGULAR = word_set("""
    exceed pass fail qualify satisfy match comply apply violate breach require need allow permit cover
    contain include show indicate suggest imply confirm support appear seem look remain stay belong refer
    follow cause work succeed return receive arrive provide lack block trigger raise reach surpass expire
    want like use live play finish start end move turn face call happen occur exist depend affect change
    increase decrease reduce improve prevent involve describe mention state agree accept approve reject deny
    own owe earn save weigh equal represent result produce create intend believe expect consider help align
    conform adhere warrant justify prohibit pose carry clear complete report list flag detect introduce
    touch count act share offer serve sound open close add lie score sign
""")
_IRREGULAR = word_pairs("""
    meet:met fall:fell make:made take:took give:gave get:got go:went come:came say:said tell:told know:knew
    think:thought find:found hold:held keep:kept leave:left mean:meant pay:paid buy:bought sell:sold
    spend:spent run:ran eat:ate see:saw break:broke lead:led lose:lost win:won send:sent bring:brought
    become:became begin:began choose:chose write:wrote drive:drove grow:grew stand:stood sit:sat fit:fit
    cost:cost have:had permit:permitted refer:referred occur:occurred flag:flagged ship:shipped drop:dropped
    submit:submitted forget:forgot shrink:shrank rise:rose throw:threw steal:stole freeze:froze
""")
# After these a word is a noun, an adjective or an infinitive.
_NOT_BEFORE_A_VERB = word_set("""
    the a an to of for in on at by with from no any its his their our your my be been being per every as
    than
""")
_PLURAL_SUBJECTS = word_set("""
    i we you they both these those people children
""")
_SINGULAR_SUBJECTS = word_set("it he she")
_THIRD_PERSON = lazy_pattern(r"(?!always|perhaps|sometimes)[a-z]{2,}[^su']s")
_WORD = lazy_pattern(r"(?<![\w'/.-])[A-Za-z]+(?:'[a-z]+)?(?![\w/=(-])|[\d\x00]+")
_CONTRACTED = lazy_pattern(r"(?:it|that|there|he|she)'s|\w+'(?:re|ll|ve|m)|\w+n't|cannot")


def third_person(base: str) -> str:
    if base == "have":
        return "has"
    if re.search("[^aeiou]y$", base):
        return base[:-1] + "ies"
    return base + ("es" if base.endswith(("s", "sh", "ch", "x", "o")) else "s")


def base_of(third: str) -> str:
    if len(third) > 4 and third.endswith("ies"):
        return third[:-3] + "y"
    return third[:-2] if third.endswith(("sses", "shes", "ches", "xes")) else third[:-1]


def _regular_past(base: str) -> str:
    return base[:-1] + "ied" if re.search("[^aeiou]y$", base) else base.removesuffix("e") + "ed"


PAST = {base: _regular_past(base) for base in sorted(_REGULAR)} | _IRREGULAR
_FORMS = (
    {past: ("did", base) for base, past in PAST.items()}
    | {third_person(base): ("does", base) for base in PAST}
    | {base: ("do", base) for base in PAST}
)
# As often nouns as verbs: "the test results show".
_NOUN_LIKE = word_set("""
    result report list flag score change cost return count share offer state call act work start end match
    left use increase decrease block cause need face turn move play sound drop run lead support
""")


class Verb(NamedTuple):
    start: int
    end: int
    word: str
    helper: str = ""
    """The form of "do" that negates it; empty for an auxiliary or an unknown verb."""
    base: str = ""


@lru_cache(maxsize=256)
def finite_verb(clause: str) -> Verb | None:
    doubtful, previous = None, ""
    for match in _WORD.finditer(clause):
        word = match[0].lower()
        is_name = bool(previous) and match[0].istitle()
        if previous not in _NOT_BEFORE_A_VERB and not is_name:
            if word in AUXILIARIES or _CONTRACTED.fullmatch(word):
                return Verb(*match.span(), word)
            if word == "that" and doubtful:
                return doubtful
            helper, base = _FORMS.get(word, ("", ""))
            has_plural_subject = previous in _PLURAL_SUBJECTS or re.search("[^su']s$", previous)
            if helper and (helper != "do" or has_plural_subject):
                verb = Verb(*match.span(), word, helper, base)
                if (
                    base not in _NOUN_LIKE
                    and word not in _NOUN_LIKE
                    and (helper != "did" or _has_object(clause, verb))
                ):
                    return verb
                if (previous or helper == "did") and (helper == "did" or clause[match.end() :].strip(" .*")):
                    doubtful = verb if doubtful is None or doubtful.base in _NOUN_LIKE else doubtful
            elif previous in _SINGULAR_SUBJECTS and _THIRD_PERSON.fullmatch(word) and not doubtful:
                doubtful = Verb(*match.span(), word, "does", base_of(word))
            elif previous and len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
                doubtful = doubtful or Verb(*match.span(), word)
        previous = word
    return doubtful


def _has_object(clause: str, verb: Verb) -> bool:
    """Tells "Ann paid the fee" from the participle in "the fee paid is $5"."""
    return re.match(r" (?:the|an?|his|her|their|its|that|him|them|it)\b", clause[verb.end :]) is not None
