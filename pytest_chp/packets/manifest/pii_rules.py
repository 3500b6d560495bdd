"""Which personal data counts, and how much."""

from collections.abc import Iterable

from pytest_chp.core.errors import suggest
from pytest_chp.privacy.pii import STRICT_TYPES, TEXT_TYPES, PiiMatch, PiiType, find_pii


class PiiRules:
    """All fifteen types less those in `off`. Contact types in `strict` are errors instead of warnings."""

    def __init__(
        self, *, off: Iterable[str] = (), strict: Iterable[str] = (), presidio: bool = False
    ) -> None:
        self.types = TEXT_TYPES - _types(off, "off")
        self.strict = STRICT_TYPES | _types(strict, "strict")
        self._presidio = None
        if presidio:
            from pytest_chp.packets.manifest.presidio import load_presidio

            self._presidio = load_presidio()

    def find(self, text: str) -> list[PiiMatch]:
        matches = find_pii(text, self.types)
        if self._presidio is None:
            return matches
        # Where both see a type, the built-in rule has the say on its place.
        unseen = self.types - {match.type for match in matches}
        return matches + [match for match in self._presidio.find(text) if match.type in unseen]


def _types(names: Iterable[str], argument: str) -> frozenset[PiiType]:
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if name not in TEXT_TYPES:
            raise ValueError(f"{argument}: {name!r} is not a PII type. {suggest(str(name), TEXT_TYPES)}")
    return frozenset(map(PiiType, listed))
