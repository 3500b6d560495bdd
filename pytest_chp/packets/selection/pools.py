"""A pool of chunks: reading it from texts and mappings, and scoring those that nothing pins."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from pytest_chp.packets.formats import shown
from pytest_chp.packets.manifest.schema import Chunk, Manifest, parse, terms_in
from pytest_chp.packets.vectors import Embed, cosine, embed_all

# `epsilon` weighs an excluded term, and such a chunk is blocked before it is ranked.
WEIGHTS = {"alpha": 0.4, "beta": 0.2, "gamma": 0.3, "delta": 0.05, "epsilon": 0.05}


def text_chunk(text: str, turn: int, author: str | None = None) -> dict[str, Any]:
    """Background, or with an author that agent's output. A token is taken to be four characters."""
    return {
        "chunk_id": f"t{turn}-{sha256(text.encode(errors='replace')).hexdigest()[:10]}",
        "content": text,
        "source_agent": author or "user",
        "token_cost": -(-len(text) // 4),
        "source_turn": turn,
        "is_agent_output": author is not None,
    }


def read_pool(items: Iterable[object]) -> list[Chunk]:
    if isinstance(items, str | dict):
        raise ValueError("the pool must be a list of chunks or texts")
    chunks: dict[str, Chunk] = {}
    for turn, item in enumerate(items):
        chunk = parse(text_chunk(item, turn) if isinstance(item, str) else item, Chunk, f"pool[{turn}]")
        if chunks.setdefault(chunk.chunk_id, chunk) != chunk:
            raise ValueError(f"two different chunks in the pool have the id {shown(chunk.chunk_id)}")
    return list(chunks.values())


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
    vectors = embed_all(embed, tags + [chunk.content for chunk in chunks])
    return [max(cosine(tag, each) for tag in vectors[: len(tags)]) for each in vectors[len(tags) :]]
