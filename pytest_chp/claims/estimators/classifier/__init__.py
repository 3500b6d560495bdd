"""The default second layer: a small fitted model that reads words, negation and figures."""

from collections.abc import Sequence

from msgspec.structs import replace

from pytest_chp.claims.estimators.classifier.features import features_of
from pytest_chp.claims.estimators.classifier.model import Model, shipped_model
from pytest_chp.claims.estimators.classifier.reading import read
from pytest_chp.claims.rulings import Inquiry, Passage, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.language import is_english

_QUOTED = 160
_WORDS_NAMED = 5
_LONGEST_REST = 200


class Classifier:
    async def estimate(self, inquiries: Sequence[Inquiry]) -> list[Ruling]:
        return [estimate(inquiry) for inquiry in inquiries]


def estimate(inquiry: Inquiry, model: Model | None = None) -> Ruling:
    """`model` replaces the shipped weights, as cross-validation must."""
    model = model or shipped_model()
    passages = readable_passages(inquiry)
    texts = [passage.text for passage in passages]
    label, confidence, closest = _decide(model, inquiry.claim, texts)
    cited = [] if closest is None else [passages[closest]]
    if label is Support.SUPPORTED:
        return Ruling(label, f"The evidence says: {_quoted(cited[0])}", cited, confidence)
    if label is Support.CONTRADICTED and _may_contradict(cited[0], inquiry.claim):
        return Ruling(label, f"It appears to conflict with: {_quoted(cited[0])}", cited, confidence)
    if inquiry.premises:
        concluded, certainty, _ = _decide(model, inquiry.claim, [*inquiry.premises, *texts])
        if concluded is Support.SUPPORTED:
            return Ruling(concluded, "It rests on earlier claims that hold.", cited, certainty, inferred=True)
    return Ruling(Support.UNSUPPORTED, _what_is_lacking(inquiry.claim, texts), cited, confidence)


def readable_passages(inquiry: Inquiry) -> list[Passage]:
    """A calculator repeats the agent's own inputs, so its words support nothing."""
    return [_whole(passage) for passage in inquiry.passages if passage.source.calculation is None]


def _whole(passage: Passage) -> Passage:
    """A full stop inside brackets is an abbreviation's, so the rest of the line belongs to the passage."""
    if passage.source.data is not None or passage.text.count("(") <= passage.text.count(")"):
        return passage
    rest = passage.source.text[passage.end : passage.end + _LONGEST_REST].partition("\n")[0]
    return replace(passage, end=passage.end + len(rest), text=passage.text + rest)


def _decide(model: Model, claim: str, texts: Sequence[str]) -> tuple[Support, float, int | None]:
    if (found := features_of(claim, texts)) is None:
        return Support.UNSUPPORTED, 1.0, None
    features, closest = found
    return *model.decide(features), closest


def _may_contradict(passage: Passage, claim: str) -> bool:
    is_fact = not (passage.is_hearsay or passage.states_a_condition)
    return is_fact and is_english(claim) and is_english(passage.text)


def _quoted(passage: Passage) -> str:
    text = " ".join(passage.text.split())
    return f'"{text[:_QUOTED]}{"…" if len(text) > _QUOTED else ""}"'


def _what_is_lacking(claim: str, texts: Sequence[str]) -> str:
    if not texts:
        return "No evidence bears on it."
    evidence = [read(text) for text in texts]
    lacking = [word.text for word in read(claim).content if not any(text.has(word) for text in evidence)]
    if not lacking:
        return "The evidence has its words, but does not clearly say this."
    return f"The closest evidence does not mention: {', '.join(list(dict.fromkeys(lacking))[:_WORDS_NAMED])}."
