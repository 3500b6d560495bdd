"""Find the passages of the evidence that bear on a claim."""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache

from pytest_chp.claims.passages import passages_of
from pytest_chp.claims.rulings import MAX_PASSAGES, Passage, Source
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, stem, word_set

_TOKEN = lazy_pattern(r"\d{1,3}(?:,\d{3})++(?:\.\d+)?|\d++\.\d++|[\u3040-\u9fff]|[^\W_\u3040-\u9fff]++")
_HUMP = lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_IGNORED = FILLERS | word_set("and or in on at by as from so but there which who t")
_MOST_CANDIDATES = 200
"""Of one term. A commoner one only adds to the scores of passages that a rarer one found."""
_MOST_TERMS = 48
_LEAD_UP_WEIGHT = 0.3


def terms_of(text: str) -> set[str]:
    """Stems, ids and numbers, so that "1,200.00" finds "1200" and "refunded" finds "refundAmount"."""
    return {term for token in set(_TOKEN.findall(text)) for term in _terms(token)}


@lru_cache(maxsize=1 << 15)
def _terms(token: str) -> tuple[str, ...]:
    if token[0].isdigit():
        number = token.replace(",", "").casefold()
        return ((number.rstrip("0").rstrip(".") if "." in number else number).lstrip("0") or "0",)
    words = {word.casefold() for word in (token, *_HUMP.split(token))}
    return tuple(stem(word) for word in words - _IGNORED)


class EvidenceIndex:
    """Adding is linear in the source's size. A search reads a bounded number of passages."""

    def __init__(self) -> None:
        self._passages: list[Passage] = []
        self._sizes: list[int] = []
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        self._total_size = 0

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def add(self, source: Source) -> None:
        for passage in passages_of(source):
            if terms := terms_of(passage.text):
                number = len(self._passages)
                for term in terms:
                    self._postings[term].append(number)
                self._passages.append(passage)
                self._sizes.append(len(terms))
                self._total_size += len(terms)

    def search(self, claim: str, lead_up: str = "") -> list[Passage]:
        """The best first, by BM25; the newer wins a tie. The lead-up only chooses among the claim's finds."""
        scores: dict[int, float] = {}
        asked = terms_of(claim)
        for postings in self._rarest_first(asked):
            weight = self._weight(postings)
            if len(postings) > _MOST_CANDIDATES and scores:
                _raise_scores(scores, postings, weight)
            else:
                for number in postings[-_MOST_CANDIDATES:]:
                    scores[number] = scores.get(number, 0.0) + weight
        for postings in self._rarest_first(terms_of(lead_up) - asked):
            _raise_scores(scores, postings, _LEAD_UP_WEIGHT * self._weight(postings))
        mean = self._total_size / max(len(self._sizes), 1)
        best = heapq.nlargest(
            MAX_PASSAGES, scores, key=lambda n: (scores[n] / (1.9 + 0.3 * self._sizes[n] / mean), n)
        )
        return [self._passages[number] for number in best]

    def _rarest_first(self, terms: set[str]) -> list[list[int]]:
        found = [self._postings[term] for term in sorted(terms) if term in self._postings]
        return sorted(found, key=len)[:_MOST_TERMS]

    def _weight(self, postings: list[int]) -> float:
        return math.log(1 + (len(self._passages) - len(postings) + 0.5) / (len(postings) + 0.5))


def _raise_scores(scores: dict[int, float], postings: list[int], weight: float) -> None:
    if len(postings) <= _MOST_CANDIDATES:
        hits = [number for number in postings if number in scores]
    else:
        hits = [n for n in scores if postings[bisect_left(postings, n, hi=len(postings) - 1)] == n]
    for number in hits:
        scores[number] += weight
