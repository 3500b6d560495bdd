"""Which facts to try for a relation, the likeliest to break it first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice, product, zip_longest

from pytest_chp.core.relations import Always, Point, Relation, Space, moved

_MOST_CORNERS = 16


def candidates(space: Space, relation: Relation, drawn: Sequence[Point]) -> Iterator[Point]:
    """Given runs enough, every point that the relation speaks of."""
    if isinstance(relation, Always):
        return _within(space, relation, drawn)
    return _along(space, relation.fact, drawn)


def allowed_indexes(space: Space, relation: Relation) -> list[Sequence[int]]:
    named = relation.allowed if isinstance(relation, Always) else {}
    return [named.get(fact, range(values.size)) for fact, values in enumerate(space.ranges)]


def nearest(indexes: Sequence[int], wanted: int) -> int:
    if isinstance(indexes, range):
        return min(max(wanted, indexes[0]), indexes[-1])
    return min(indexes, key=lambda index: abs(index - wanted))


def _within(space: Space, relation: Always, drawn: Sequence[Point]) -> Iterator[Point]:
    allowed = allowed_indexes(space, relation)
    home = tuple(map(nearest, allowed, space.own))
    yield home
    # The facts that the condition names come first.
    for fact in dict.fromkeys([*relation.allowed, *range(len(home))]):
        yield from (moved(home, fact, index) for index in _edges(space, fact) if index in allowed[fact])
    corners = product(*(dict.fromkeys((indexes[-1], indexes[0])) for indexes in allowed))
    scattered = (tuple(ok[index % len(ok)] for ok, index in zip(allowed, p, strict=True)) for p in drawn)
    sweeps = [_sweep(home, fact, allowed[fact]) for fact in range(len(home))]
    named = [sweeps[fact] for fact in relation.allowed]
    yield from _in_turn([*named, _in_turn(sweeps), chain(islice(corners, _MOST_CORNERS), scattered)])
    yield from _every(allowed)


def _along(space: Space, fact: int, drawn: Sequence[Point]) -> Iterator[Point]:
    """Points that differ only in this fact, since the relation compares them."""
    own, every = space.own, [range(values.size) for values in space.ranges]
    others = [other for other in range(len(own)) if other != fact]
    edges = _edges(space, fact)
    yield from (moved(own, fact, index) for index in edges)
    # A fact that should not matter often tips only a close call.
    close_calls = (moved(own, other, index) for other in others for index in _edges(space, other))
    elsewhere = _in_turn([drawn, _in_turn([_sweep(own, other, every[other]) for other in others])])
    partners = cycle(index for index in edges if index != own[fact])
    pairs = chain(
        (moved(base, fact, index) for base in close_calls for index in (own[fact], *edges[:4])),
        (moved(base, fact, index) for base in elsewhere for index in (base[fact], own[fact], next(partners))),
    )
    yield from _in_turn([_sweep(own, fact, every[fact]), pairs])
    yield from _every(every)


def _edges(space: Space, fact: int) -> list[int]:
    """The ends of a range, and both sides of each boundary that any condition names in it."""
    size = space.ranges[fact].size
    edges = [0, size - 1]
    for relation in space.relations:
        if isinstance(relation, Always) and (indexes := relation.allowed.get(fact)):
            ends = (indexes[0], indexes[-1]) if isinstance(indexes, range) else indexes
            edges += [*ends, indexes[0] - 1, indexes[-1] + 1]
    return [index for index in dict.fromkeys(edges) if 0 <= index < size]


def _sweep(point: Point, fact: int, indexes: Sequence[int]) -> Iterator[Point]:
    """Every value of one fact, each halving the widest gap, so that a band cannot hide for long."""
    yield from (moved(point, fact, indexes[end]) for end in (0, -1))
    gaps = [(0, len(indexes) - 1)]
    for low, high in gaps:
        if high - low > 1:
            middle = (low + high) // 2
            yield moved(point, fact, indexes[middle])
            gaps += [(low, middle), (middle, high)]


def _every(allowed: Sequence[Sequence[int]]) -> Iterator[Point]:
    # itertools.product would first copy each range, and one may hold billions.
    if not allowed:
        yield ()
        return
    for index in allowed[0]:
        yield from ((index, *rest) for rest in _every(allowed[1:]))


def _in_turn(sources: Sequence[Iterable[Point]]) -> Iterator[Point]:
    return (point for turn in zip_longest(*sources) for point in turn if point is not None)
