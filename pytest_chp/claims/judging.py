"""A chat model reads claims: a named judge every open one, and the run's own model those in doubt."""

from collections.abc import Sequence

from pytest_chp.claims.rulings import Inquiry, Ruling
from pytest_chp.core.choosing import Choice, choose, is_quoted
from pytest_chp.core.claims import Support
from pytest_chp.core.item_verdicts import verdicts_of
from pytest_chp.core.json_values import quote
from pytest_chp.core.questions import Judge

CLAIMS_A_REQUEST = 10
_LONGEST_TEXT = 1500
_INFERRED = "INFERRED"
_LABELS = {label.value: label for label in Support} | {_INFERRED: Support.SUPPORTED}
_OPTIONS = {
    "the text says the same": Support.SUPPORTED,
    "the text says the opposite": Support.CONTRADICTED,
    "the text does not say": Support.UNSUPPORTED,
}

INSTRUCTIONS = """\
You audit the claims of an AI agent. Judge each item's claim by that item's evidence alone, not by what you \
know. `established` lists earlier claims that the evidence supports. `lead_up` is what the agent wrote just \
before: it says what the claim is about, and is not evidence. Evidence from "a user" may be mistaken: it can \
support a claim, and never contradicts one. A "calculator" supports its arithmetic, not its inputs.

- SUPPORTED: the evidence states every part of the claim.
- INFERRED: the claim follows necessarily from the evidence and what is established.
- CONTRADICTED: you are sure that the evidence and the claim cannot both be true.
- UNSUPPORTED: anything else, including partial support and any doubt."""


async def second_opinion(judge: Judge, inquiry: Inquiry) -> Ruling | None:
    """On a claim that an estimate doubts. None if the judge abstains."""
    passages = [passage for passage in inquiry.passages if passage.source.calculation is None]
    if not passages:
        return None
    text = "\n".join(passage.text[:_LONGEST_TEXT] for passage in passages)
    question = "Does `text` say what `claim` says? Go by `text` alone."
    chosen = await choose(judge, Choice(question, text, [*_OPTIONS], {"claim": inquiry.claim}))
    if chosen is None:
        return None
    quoted = [passage for passage in passages if is_quoted(chosen.quotation, passage.text)] or passages
    label = _OPTIONS[chosen.option]
    if label is Support.CONTRADICTED and all(passage.is_hearsay for passage in quoted):
        return None
    return Ruling(label, f"The judge finds that {chosen.option}: {quote(chosen.quotation)}", quoted)


async def judged(judge: Judge, inquiries: Sequence[Inquiry]) -> list[Ruling]:
    """A named judge's ruling on each. Raises `RunFailed`."""
    asked = [n for n, inquiry in enumerate(inquiries) if inquiry.passages or inquiry.premises]
    rulings = [Ruling(Support.UNSUPPORTED, "No evidence bears on it.")] * len(inquiries)
    # One request at a time: the tasks already overlap, and a failure then wastes no more calls.
    for start in range(0, len(asked), CLAIMS_A_REQUEST):
        batch = asked[start : start + CLAIMS_A_REQUEST]
        material = {"items": [_item(number, inquiries[n]) for number, n in enumerate(batch, 1)]}
        verdicts = await verdicts_of(judge, INSTRUCTIONS, material, [*_LABELS], count=len(batch))
        for n, (word, reason) in zip(batch, verdicts, strict=True):
            rulings[n] = _ruling(inquiries[n], word, reason)
    return rulings


def _item(number: int, inquiry: Inquiry) -> dict[str, object]:
    evidence = []
    for passage in inquiry.passages:
        source = passage.source
        origin = f"calculator: {source.calculation}" if source.calculation else source.tool or "a document"
        evidence.append(
            {"from": "a user" if passage.is_hearsay else origin, "text": passage.text[:_LONGEST_TEXT]}
        )
    return {
        "number": number,
        "evidence": evidence,
        "established": list(inquiry.premises),
        "lead_up": inquiry.lead_up[-_LONGEST_TEXT:],
        "claim": inquiry.claim,
    }


def _ruling(inquiry: Inquiry, word: str, reason: str) -> Ruling:
    label = _LABELS[word]
    if label is Support.CONTRADICTED and all(passage.is_hearsay for passage in inquiry.passages):
        label = Support.UNSUPPORTED
    return Ruling(label, f"The judge says: {reason}", inquiry.passages, inferred=word == _INFERRED)
