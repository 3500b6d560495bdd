"""A local entailment model as the audit's second layer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pytest_chp.claims.judges.calibration import Calibration, shipped_calibration
from pytest_chp.claims.judges.nli_model import DEFAULT_MODEL, NliModel, Pair, Scores, load_model
from pytest_chp.claims.judges.premise import premise_of
from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.core.errors import SetupError
from pytest_chp.core.traces import Usage

LONGEST_CLAIM = 800
PAIRS_A_ROUND = 64
"""A round cannot be interrupted, so it is kept to seconds."""
_REASONS = {
    Support.SUPPORTED: "The NLI model finds it in the evidence.",
    Support.CONTRADICTED: "The NLI model finds that the evidence says otherwise.",
    Support.UNSUPPORTED: "The NLI model finds that the evidence does not settle it.",
}


class NliJudge:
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

    async def estimate(self, questions: Sequence[Question], usage: Usage) -> list[Ruling]:
        return list(await asyncio.gather(*map(self._rule, questions)))

    async def _rule(self, question: Question) -> Ruling:
        ruling = await self._read(question)
        trusted = [passage for passage in question.passages if not passage.source.by_user]
        if ruling.label is Support.CONTRADICTED and (
            question.premises or len(trusted) < len(question.passages)
        ):
            # A user's words and the agent's own can support a claim, and never contradict one.
            again = await self._read(replace(question, passages=trusted, premises=()))
            if again.label is not Support.CONTRADICTED:
                return Ruling(Support.UNSUPPORTED, _REASONS[Support.UNSUPPORTED], ruling.passages, 0.5)
            return again
        return ruling

    async def _read(self, question: Question) -> Ruling:
        premise, passages = premise_of(question)
        if not premise:
            return Ruling(Support.UNSUPPORTED, "No evidence bears on it.")
        if len(question.claim) > LONGEST_CLAIM:
            return Ruling(Support.UNSUPPORTED, "It is too long for the NLI model to read whole.", passages)
        pair = Pair(premise, question.claim)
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
