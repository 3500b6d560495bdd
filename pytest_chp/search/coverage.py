"""Which rules of a prompt some golden would miss, in far fewer runs than one for each pair.

A golden runs once without all the rules that are still uncovered. If it passes, it notices none of them. If
it fails, halving finds the rule, which no other golden then needs to be tried on.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pytest_chp.text.prompts import likeness

Fails = Callable[[str, Sequence[str], int], Awaitable[bool]]
"""Whether a golden fails without these rules, in the given sample."""

_AT_ONCE = 4
_SHARE_OF_PAIRS = 0.24
_FEW_RUNS = 150
_LIKELIEST_GOLDENS = 2


@dataclass(frozen=True, slots=True)
class Witness:
    """A golden that passes."""

    id: str
    rules: Sequence[str]
    """Those of its own prompts."""
    text: str


@dataclass(slots=True)
class CoverageSearch:
    witnesses: Sequence[Witness]
    fails: Fails
    noticed_by: dict[str, list[str]] = field(default_factory=dict)
    _seen: dict[tuple[str, frozenset[str], int], bool] = field(default_factory=dict)

    async def run(self) -> Mapping[str, list[str]]:
        # The first goes alone, or a rule that every golden needs would be found several times over.
        waves = [self.witnesses[:1], *_batches(self.witnesses[1:])]
        # An exception and its rule hide each other while both are out, so there is a second look.
        for wave in [*waves, *_batches(self.witnesses)]:
            for witness, rules in zip(wave, await asyncio.gather(*map(self._noticed, wave)), strict=True):
                for rule in rules:
                    self.noticed_by.setdefault(rule, []).append(witness.id)
        await self._try_each_alone()
        return self.noticed_by

    async def _noticed(self, witness: Witness) -> list[str]:
        group = sorted(self._open(witness), key=lambda rule: -likeness(rule, witness.text))
        found = []
        while group and await self._fails(witness, group):
            suspects = group
            while len(suspects) > 1:
                half = suspects[: len(suspects) // 2]
                suspects = half if await self._fails(witness, half) else suspects[len(half) :]
            if await self._is_missed(witness, suspects[0]):
                found.append(suspects[0])
            elif await self._fails(witness, [], 1):
                break
            group = [rule for rule in group if rule != suspects[0]]
        return found

    async def _try_each_alone(self) -> None:
        """On the likeliest goldens, and on the others for as long as that is cheap."""
        pairs = sum(len(witness.rules) for witness in self.witnesses)
        rules = dict.fromkeys(rule for witness in self.witnesses for rule in self._open(witness))
        ranked = {
            rule: sorted(
                (w for w in self.witnesses if rule in w.rules), key=lambda w: -likeness(rule, w.text)
            )
            for rule in rules
        }
        for rank in range(len(self.witnesses)):
            trials = [
                (own[rank], rule)
                for rule, own in ranked.items()
                if own[rank:] and rule not in self.noticed_by
            ]
            spent = len(self.witnesses) + len(self._seen) + len(trials)
            if rank >= _LIKELIEST_GOLDENS and spent > max(_FEW_RUNS, pairs * _SHARE_OF_PAIRS):
                return
            missed = await asyncio.gather(*(self._is_missed(*trial) for trial in trials))
            self.noticed_by |= {rule: [w.id] for (w, rule), hit in zip(trials, missed, strict=True) if hit}

    def _open(self, witness: Witness) -> list[str]:
        return [rule for rule in witness.rules if rule not in self.noticed_by]

    async def _is_missed(self, witness: Witness, rule: str) -> bool:
        """It fails twice without the rule, and passes again with it."""
        return (
            await self._fails(witness, [rule])
            and await self._fails(witness, [rule], 1)
            and not await self._fails(witness, [], 1)
        )

    async def _fails(self, witness: Witness, rules: Sequence[str], sample: int = 0) -> bool:
        if (key := (witness.id, frozenset(rules), sample)) not in self._seen:
            self._seen[key] = await self.fails(witness.id, rules, sample)
        return self._seen[key]


def _batches(witnesses: Sequence[Witness]) -> list[Sequence[Witness]]:
    return [witnesses[start : start + _AT_ONCE] for start in range(0, len(witnesses), _AT_ONCE)]
