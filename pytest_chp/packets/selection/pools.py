"""From texts and mappings to a pool of chunks."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from pytest_chp.packets.manifest.schema import Chunk, parse
from pytest_chp.packets.quoting import shown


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
