"""The caller's embeddings: asking for them, comparing them and storing them."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from math import hypot, isfinite
from operator import mul

Vector = Sequence[float]
Embed = Callable[[list[str]], Sequence[Vector]]


def embed_all(embed: Embed, texts: list[str]) -> list[Vector]:
    vectors = list(embed(texts)) if texts else []
    if len(vectors) != len(texts):
        raise ValueError("`embed` must return one vector for each text")
    return vectors


def require_length(vector: Vector, length: int) -> None:
    if len(vector) != length:
        raise ValueError(
            f"`embed` gave {len(vector)} numbers where other vectors have {length}: use one model"
        )


def cosine(a: Vector, b: Vector) -> float:
    require_length(a, len(b))
    lengths = hypot(*a) * hypot(*b)
    return float(sum(map(mul, a, b)) / lengths) if lengths > 0 else 0.0


def unit(vector: Vector) -> list[float]:
    """A vector of zeros stays so."""
    length = hypot(*vector)
    if not (len(vector) and isfinite(length)):
        raise ValueError("`embed` must return vectors of one or more finite numbers")
    return [float(each) / (length or 1) for each in vector]


def pack(vector: Vector) -> str:
    """As 32-bit floats in Base64, a quarter of the size of JSON's numbers."""
    return b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()


def unpack(text: str) -> Vector:
    data = b64decode(text)
    return struct.unpack(f"<{len(data) // 4}f", data)
