"""A chat model as the audit's second layer."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.core.questions import Judge
from pytest_chp.core.traces import Usage
from pytest_chp.core.verdicts import verdicts_of

CLAIMS_A_REQUEST = 10
_LONGEST_TEXT = 1500
_INFERRED = "INFERRED"
_LABELS = {label.value: label for label in Support} | {_INFERRED: Support.SUPPORTED}

INSTRUCTIONS = """\
You audit the claims of an AI agent. Judge each item's claim by that item's evidence alone, not by what you \
know. `established` lists earlier claims that the evidence supports. `lead_up` is what the agent wrote just \
before: it says what the claim is about, and is not evidence. Evidence from "a user" may be mistaken: it can \
support a claim, and never contradicts one. A "calculator" supports its arithmetic, not its inputs.

- SUPPORTED: the evidence states every part of the claim.
- INFERRED: the claim follows necessarily from the evidence and what is established.
- CONTRADICTED: you are sure that the evidence and the claim cannot both be true.
- UNSUPPORTED: anything else, including partial support and any doubt."""


@dataclass(frozen=True, slots=True)
class ChatJudge:
    judge: Judge

    async def estimate(self, questions: Sequence[Question], usage: Usage) -> list[Ruling]:
        asked = [n for n, question in enumerate(questions) if question.passages or question.premises]
        rulings = [Ruling(Support.UNSUPPORTED, "No evidence bears on it.")] * len(questions)
        # One request at a time: the tasks already overlap, and a failure then wastes no more calls.
        for start in range(0, len(asked), CLAIMS_A_REQUEST):
            batch = asked[start : start + CLAIMS_A_REQUEST]
            document = {"items": [_item(number, questions[n]) for number, n in enumerate(batch, 1)]}
            verdicts = await verdicts_of(self.judge, INSTRUCTIONS, document, [*_LABELS], count=len(batch))
            for n, (word, reason) in zip(batch, verdicts, strict=True):
                rulings[n] = _ruling(questions[n], word, reason)
        return rulings


def _item(number: int, question: Question) -> dict[str, object]:
    evidence = []
    for passage in question.passages:
        source = passage.source
        origin = f"calculator: {source.calculation}" if source.calculation else source.tool or "a document"
        evidence.append(
            {"from": "a user" if source.by_user else origin, "text": passage.text[:_LONGEST_TEXT]}
        )
    return {
        "number": number,
        "evidence": evidence,
        "established": list(question.premises),
        "lead_up": question.lead_up[-_LONGEST_TEXT:],
        "claim": question.claim,
    }


def _ruling(question: Question, word: str, reason: str) -> Ruling:
    label = _LABELS[word]
    if label is Support.CONTRADICTED and all(passage.source.by_user for passage in question.passages):
        label = Support.UNSUPPORTED
    return Ruling(label, f"The judge says: {reason}", question.passages, inferred=word == _INFERRED)
