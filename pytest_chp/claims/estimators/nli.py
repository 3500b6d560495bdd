"""A local entailment model as the estimator."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from pytest_chp.claims.estimators.calibration import Calibration, shipped_calibration
from pytest_chp.claims.estimators.nli_model import DEFAULT_MODEL, NliModel, Pair, Scores, load_model
from pytest_chp.claims.rulings import Inquiry, Passage, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.core.errors import SetupError

LONGEST_CLAIM = 800
PAIRS_A_ROUND = 64
"""A round cannot be interrupted, so it is kept to seconds."""
_REASONS = {
    Support.SUPPORTED: "The NLI model finds it in the evidence.",
    Support.CONTRADICTED: "The NLI model finds that the evidence says otherwise.",
    Support.UNSUPPORTED: "The NLI model finds that the evidence does not settle it.",
}


class NliEstimator:
    def __init__(self, model: NliModel, calibration: Calibration) -> None:
        self._model, self._calibration = model, calibration
        self._scores: dict[Pair, Scores] = {}
        self._waiting: dict[Pair, None] = {}
        self._turn = asyncio.Lock()

    @classmethod
    def named(cls, name: str, base: Path) -> Self:
        """`name` is a folder, which starts from `base`, a model on the hub, or empty for the default."""
        folder = base / Path(name).expanduser()
        if name and folder.is_dir():
            name = str(folder)
        elif name.startswith((".", "/", "~")):
            raise SetupError(
                f"`judge` names {folder}, which is not a folder", "Correct the path after `nli:`."
            )
        return cls(load_model(name or DEFAULT_MODEL), shipped_calibration())

    async def estimate(self, inquiries: Sequence[Inquiry]) -> list[Ruling]:
        return list(await asyncio.gather(*map(self._rule, inquiries)))

    async def _rule(self, inquiry: Inquiry) -> Ruling:
        ruling = await self._read(inquiry)
        trusted = [passage for passage in inquiry.passages if not passage.is_hearsay]
        if ruling.label is Support.CONTRADICTED and (
            inquiry.premises or len(trusted) < len(inquiry.passages)
        ):
            # A user's words and the agent's own can support a claim, and never contradict one.
            again = await self._read(replace(inquiry, passages=trusted, premises=()))
            if again.label is not Support.CONTRADICTED:
                return Ruling(Support.UNSUPPORTED, _REASONS[Support.UNSUPPORTED], ruling.passages, 0.5)
            return again
        return ruling

    async def _read(self, inquiry: Inquiry) -> Ruling:
        premise, passages = premise_of(inquiry)
        if not premise:
            return Ruling(Support.UNSUPPORTED, "No evidence bears on it.")
        if len(inquiry.claim) > LONGEST_CLAIM:
            return Ruling(Support.UNSUPPORTED, "It is too long for the NLI model to read whole.", passages)
        pair = Pair(premise, inquiry.claim)
        label, confidence = self._calibration.decide(pair, await self._score(pair))
        return Ruling(label, _REASONS[label], passages, confidence)

    async def _score(self, pair: Pair) -> Scores:
        """Whoever has the turn scores what all the tasks are waiting for."""
        if pair not in self._scores:
            self._waiting[pair] = None
            await asyncio.sleep(0)
            async with self._turn:
                while pair not in self._scores:
                    batch = list(self._waiting)[:PAIRS_A_ROUND]
                    scores = await asyncio.to_thread(self._model.score, batch)
                    self._scores.update(zip(batch, scores, strict=True))
                    for done in batch:
                        del self._waiting[done]
        return self._scores[pair]


WHOLE_SOURCE_CHARS = 800
PREMISE_CHARS = 1100
EARLIER_CLAIMS = 3


def premise_of(inquiry: Inquiry) -> tuple[str, list[Passage]]:
    """The most relevant passages that fit, in reading order, and then the latest supported claims."""
    chosen: dict[str, Passage] = {}
    room = PREMISE_CHARS
    for passage in inquiry.passages:
        text = _in_context(passage).strip()[:PREMISE_CHARS]
        # The model would take a calculator's inputs for facts.
        if text and text not in chosen and len(text) <= room and passage.source.calculation is None:
            chosen[text] = passage
            room -= len(text)
    places = {source: place for place, source in enumerate(inquiry.sources)}
    texts = sorted(chosen, key=lambda text: (places.get(chosen[text].source, 0), chosen[text].start))
    texts += [claim for claim in inquiry.premises[-EARLIER_CLAIMS:] if claim and claim != inquiry.claim]
    premise = " ".join(text if text[-1] in '.!?"' else f"{text}." for text in texts)
    return premise, list(chosen.values())


def _in_context(passage: Passage) -> str:
    """A short paragraph goes in whole, since "it" in one sentence is named in another."""
    source = passage.source
    paragraph = source.data is None and "\n" not in source.text.strip() and passage.text in source.text
    return source.text if paragraph and len(source.text) <= WHOLE_SOURCE_CHARS else passage.text
