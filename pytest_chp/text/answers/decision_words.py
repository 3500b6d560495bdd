"""The words for common decisions, and the vocabulary that a set of declared choices gives."""

from collections.abc import Mapping
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.text.words import content_stems

Phrase = tuple[str, ...]


class Sense(Struct, frozen=True):
    """What a phrase says: `label`, or with `negated`, anything but it.

    An `indirect` phrase only points at the label ("eligible" for approve). One that is `alone` has
    other common uses, and counts only as a clause of its own ("no", "go").
    """

    label: str
    negated: bool = False
    indirect: bool = False
    alone: bool = False


class Vocabulary(Struct, frozen=True):
    """Labels that exclude each other, and the phrases for them, longest first."""

    senses: Mapping[Phrase, Sense]
    opposites: Mapping[str, str]
    shared: frozenset[str] = frozenset()
    """The stems that every label has, such as "risk" in "high risk" and "low risk"."""


# In each family the first two labels are opposites. "~" marks an indirect phrase, "!" one that must be alone.
_FAMILIES = {
    "action": (
        "approve,accept,grant,authorize,authorise,!allow,!permit,!go ahead,!go,!~proceed,~eligible,~qualify",
        "deny,reject,decline,refuse,disallow,disapprove,turn down,!block,!no go,~ineligible",
        "escalate,manual review,human review,!refer",
        "!hold,on hold,defer,postpone,!pause,!wait,!delay",
    ),
    "truth": (
        "!yes,true,!yep,!yeah,!y,!~ok,!~okay,!~sure,!correct,~valid,~plausible",
        "!no,false,!nope,!n,!incorrect,untrue,~invalid,~implausible",
    ),
    "release": ("deploy,ship,!release,roll out", "hold,halt,abort,block,!no go", "roll back,rollback,revert"),
    "trade": ("buy", "sell", "hold"),
    "compliance": ("compliant,comply", "noncompliant,~violate"),
    "test": ("pass", "fail"),
    "safety": ("safe", "unsafe"),
    "fraud": ("fraudulent,fraud", "legitimate"),
    "direction": ("increase,raise", "decrease,reduce"),
}
NEGATING_PREFIXES = ("un", "in", "im", "non", "dis")


def _vocabulary(labels: list[str], senses: dict[Phrase, Sense], *, paired: bool) -> Vocabulary:
    opposites = {labels[0]: labels[1], labels[1]: labels[0]} if paired else {}
    return Vocabulary(dict(sorted(senses.items(), key=lambda entry: -len(entry[0]))), opposites)


@cache
def families() -> dict[str, Vocabulary]:
    built = {}
    for name, rows in _FAMILIES.items():
        labels = [row.split(",")[0].lstrip("!") for row in rows]
        senses = {
            content_stems(phrase): Sense(label, indirect="~" in phrase, alone="!" in phrase)
            for label, row in zip(labels, rows, strict=True)
            for phrase in row.split(",")
        }
        built[name] = _vocabulary(labels, senses, paired=True)
    return built


@lru_cache(maxsize=256)
def declared(choices: tuple[str, ...]) -> Vocabulary:
    """The choices as written, and each synonym or short form that can mean only one of them."""
    phrases = {choice: phrase for choice in choices if (phrase := content_stems(choice))}
    shared = set.intersection(*map(set, phrases.values())) if len(phrases) > 1 else set()
    cores = {choice: tuple(s for s in phrase if s not in shared) for choice, phrase in phrases.items()}
    senses: dict[Phrase, Sense] = {}
    for choice, phrase in phrases.items():
        if len(phrase) == 1:
            senses |= {(prefix + phrase[0],): Sense(choice, negated=True) for prefix in NEGATING_PREFIXES}
        if cores[choice]:
            senses[cores[choice]] = Sense(choice, alone=True)
    for family in families().values():
        senses |= _synonyms(family, {choice: cores[choice] or phrases[choice] for choice in phrases})
    spellings = list(phrases.values())
    for choice, phrase in phrases.items():
        if spellings.count(phrase) == 1:
            senses[phrase] = Sense(choice, alone=phrase in (("not",), ("yes",), ("go",)) or len(choice) == 1)
        else:
            senses.pop(phrase, None)
    return replace(_vocabulary(list(choices), senses, paired=len(choices) == 2), shared=frozenset(shared))


def _synonyms(family: Vocabulary, cores: dict[str, Phrase]) -> dict[Phrase, Sense]:
    owners: dict[str, list[str]] = {}
    for choice, core in cores.items():
        if core in family.senses:
            owners.setdefault(family.senses[core].label, []).append(choice)
    synonyms = {}
    for phrase, sense in family.senses.items():
        negated = sense.label not in owners
        meant = owners.get(family.opposites.get(sense.label, "") if negated else sense.label, [])
        if len(meant) == 1:
            synonyms[phrase] = Sense(meant[0], negated, sense.indirect, sense.alone)
    return synonyms
