"""Presidio's pattern recognisers, on a blank spaCy pipeline so that no model is fetched."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.privacy.pii import PiiMatch, PiiType

# No EmailRecognizer: it downloads the public suffix list. No IpRecognizer: it adds only noise.
_RECOGNISERS = {
    "CreditCardRecognizer": PiiType.CREDIT_CARD,
    "IbanRecognizer": PiiType.BANK_ACCOUNT,
    "PhoneRecognizer": PiiType.PHONE_INTL,
    "UsBankRecognizer": PiiType.BANK_ACCOUNT,
    "UsLicenseRecognizer": PiiType.DRIVERS_LICENSE,
    "UsPassportRecognizer": PiiType.PASSPORT,
    "UsSsnRecognizer": PiiType.SSN,
}
# A weak pattern reaches 0.4 only beside a telling word. Phones start there, Unix times among them.
_LEAST_SCORE, _LEAST_PHONE_SCORE = 0.4, 0.5
# Presidio's time grows with the square of a text's matches, and spaCy refuses very long texts.
_WINDOW, _OVERLAP = 5000, 200


class Presidio:
    def __init__(self) -> None:
        import spacy
        from presidio_analyzer import AnalyzerEngine, RecognizerRegistry, predefined_recognizers
        from presidio_analyzer.nlp_engine import SpacyNlpEngine

        spacy.Language.component("chp_lemmas", func=_words_as_lemmas)
        pipeline = spacy.blank("en")
        pipeline.add_pipe("chp_lemmas")
        # An engine with no pipeline would download one.
        engine = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": "blank"}])
        engine.nlp = {"en": pipeline}
        recognisers = {getattr(predefined_recognizers, name)(): kind for name, kind in _RECOGNISERS.items()}
        self._types = {each.supported_entities[0]: kind for each, kind in recognisers.items()}
        registry = RecognizerRegistry(recognizers=list(recognisers))
        self._analyzer = AnalyzerEngine(registry=registry, nlp_engine=engine)

    def find(self, text: str) -> list[PiiMatch]:
        encodable = text.encode("utf-8", "replace").decode()
        return sorted(set(self._matches(encodable)), key=lambda match: (match.start, match.type))

    def _matches(self, text: str) -> Iterator[PiiMatch]:
        for start in range(0, len(text), _WINDOW):
            window = text[start : start + _WINDOW + _OVERLAP]
            for found in self._analyzer.analyze(window, language="en", score_threshold=_LEAST_SCORE):
                kind = self._types[found.entity_type]
                if kind is not PiiType.PHONE_INTL or found.score >= _LEAST_PHONE_SCORE:
                    yield PiiMatch(kind, start + found.start, start + found.end)


def _words_as_lemmas(document: Any) -> Any:
    """Presidio looks for telling words among the lemmas, and a blank pipeline sets none."""
    for token in document:
        token.lemma_ = token.lower_
    return document


@cache
def load_presidio() -> Presidio:
    try:
        return Presidio()
    except ImportError as error:
        problem = f"Presidio was asked for, but {error.name} is not installed"
        raise SetupError(problem, "Run: pip install 'pytest-chp[presidio]'") from None
