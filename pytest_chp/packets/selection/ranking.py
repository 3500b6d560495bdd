"""Scoring the chunks that nothing pins."""

from collections.abc import Callable, Sequence
from math import hypot

from pytest_chp.packets.manifest.schema import Chunk, Manifest
from pytest_chp.packets.manifest.terms import terms_in

Embed = Callable[[list[str]], Sequence[Sequence[float]]]
# `epsilon` weighs an excluded term, and such a chunk is blocked before it is ranked.
WEIGHTS = {"alpha": 0.4, "beta": 0.2, "gamma": 0.3, "delta": 0.05, "epsilon": 0.05}


def rank(
    chunks: list[Chunk], manifest: Manifest, weights: dict[str, float], embed: Embed | None
) -> list[tuple[Chunk, float]]:
    if not chunks:
        return []
    first, last = min(c.source_turn for c in chunks), max(c.source_turn for c in chunks)
    scored = []
    for chunk, similarity in zip(chunks, _similarities(chunks, manifest, embed), strict=True):
        recency = (chunk.source_turn - first) / (last - first) if last > first else 1
        carries = bool(terms_in(chunk.content, manifest.requires.must_carry))
        score = weights["alpha"] * similarity + weights["beta"] * recency + weights["gamma"] * carries
        scored.append((chunk, score - weights["delta"] * chunk.token_cost / manifest.token_budget))
    return sorted(scored, key=lambda each: -round(each[1], 9))


def _similarities(chunks: list[Chunk], manifest: Manifest, embed: Embed | None) -> list[float]:
    if embed is None:
        return [0.0] * len(chunks)
    tags = manifest.requires.domain_tags or ["general"]
    vectors = embed(tags + [chunk.content for chunk in chunks])
    if len(vectors) != len(tags) + len(chunks):
        raise ValueError("`embed` must return one vector for each text")
    return [max(_cosine(tag, each) for tag in vectors[: len(tags)]) for each in vectors[len(tags) :]]


def _cosine(a: Sequence[float], b: Sequence[float]) -> float:
    lengths = hypot(*a) * hypot(*b)
    return float(sum(x * y for x, y in zip(a, b, strict=True)) / lengths) if lengths > 0 else 0.0
