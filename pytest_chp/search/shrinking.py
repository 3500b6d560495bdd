"""Taking a failure as near to the golden's own facts as it will go."""

from collections.abc import Sequence

from pytest_chp.core.relations import Always, Monotone, Relation, Space, moved
from pytest_chp.search.candidates import allowed_indexes, nearest
from pytest_chp.search.trials import Trials, Witness


class Shrinker:
    """Puts back each fact that it can, then bisects the others, until nothing gives."""

    def __init__(self, space: Space, relation: Relation, trials: Trials, limit: int) -> None:
        self._space, self._relation, self._trials, self._limit = space, relation, trials, limit
        self._allowed = allowed_indexes(space, relation)
        self.cut_short = False

    async def shrink(self, witness: Witness) -> Witness:
        varied = None if isinstance(self._relation, Always) else self._relation.fact
        # The two points of a pair move together, except in the fact that sets them apart.
        moves = [
            (fact, sides)
            for fact in range(len(self._allowed))
            for sides in ([(0,), (1,)] if fact == varied else [tuple(range(len(witness)))])
        ]
        previous = None
        while witness != previous:
            previous = witness
            for bisecting in (False, True):
                for fact, sides in moves:
                    witness = await self._nearer(witness, fact, sides, bisecting)
        return witness

    async def _nearer(self, witness: Witness, fact: int, sides: Sequence[int], bisecting: bool) -> Witness:
        def at(index: int) -> Witness:
            return tuple(moved(p, fact, index) if side in sides else p for side, p in enumerate(witness))

        allowed, far = self._allowed[fact], witness[sides[0]][fact]
        near = nearest(allowed, self._space.own[fact])
        if near == far or await self._fails(at(near)):
            return at(near)
        while bisecting and isinstance(allowed, range) and abs(far - near) > 1:
            middle = (near + far) // 2
            near, far = (near, middle) if await self._fails(at(middle)) else (middle, far)
        return at(far)

    async def _fails(self, witness: Witness) -> bool:
        trials, relation = self._trials, self._relation
        if isinstance(relation, Monotone):
            rise = witness[1][relation.fact] - witness[0][relation.fact]
            if (rise if relation.rising else -rise) <= 0:
                return False
        new = set(witness) - trials.traces.keys()
        if new and (trials.capped or trials.spent + len(new) > self._limit):
            self.cut_short = True
            return False
        await trials.run(witness)
        return await trials.breaks(relation, witness) is True
