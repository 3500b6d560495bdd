"""Catch a fact whose every figure is in the source, but which the source does not say."""

from functools import cached_property
from typing import NamedTuple

from pytest_chp.claims.contradictions import Contradictions
from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.packets.cmchp.grounding import is_personal
from pytest_chp.packets.cmchp.labels import Figure, Labels, Mismatch, claimed_figures
from pytest_chp.packets.cmchp.shape import Fields
from pytest_chp.packets.cmchp.texts import Conversation
from pytest_chp.privacy.pii import find_pii
from pytest_chp.text.patterns import lazy_pattern

MOST_FACTS = 200
_LONGEST_SOURCE = 1_000_000
_LONGEST_FACT = 2000
_SENTENCE_WORDS = 4
_KEY_BREAK = lazy_pattern(r"_+|(?<=[a-z])(?=[A-Z])")


def check_meaning(facts: dict[str, Fields], source: Conversation, found: PacketCheck) -> None:
    """`facts` are memory entries by the path of their value."""
    short = [
        (path, entry)
        for path, entry in facts.items()
        if "key" in entry and len(entry["key"]) + len(entry["value"]) <= _LONGEST_FACT
    ]
    audited = short[:MOST_FACTS] if len(source.full_text) <= _LONGEST_SOURCE else []
    auditor = _Auditor(source)
    for path, entry in audited:
        if objection := auditor.objection(entry["key"], entry["value"]):
            message, is_exact = objection
            if is_personal(entry):
                message = "The source says otherwise (not shown: the fact holds personal data)."
            if is_exact and entry["source"] != "inference":
                found.violations.append(Violation("CM-CONTRADICTED", path, message))
            else:
                found.warnings.append(Violation("CM-DISPUTED", path, message))
    if skipped := sum("key" in entry for entry in facts.values()) - len(audited):
        message = (
            f"{skipped} of the facts were checked for anchors only. The audit takes {MOST_FACTS} facts "
            f"of up to {_LONGEST_FACT:,} characters, and a source of up to {_LONGEST_SOURCE:,}."
        )
        found.warnings.append(Violation("CM-NOT-AUDITED", "$.working_memory", message))


class _Objection(NamedTuple):
    message: str
    is_exact: bool


class _Auditor:
    """It reads the source only as far as the facts require."""

    def __init__(self, source: Conversation) -> None:
        self._source = source

    def objection(self, key: str, value: str) -> _Objection | None:
        is_sentence = len(value.split()) >= _SENTENCE_WORDS
        if is_sentence and value in self._source.full_text:
            return None
        figures = claimed_figures(key, value)
        if figures and not is_sentence and all(map(self._labels.confirms, figures)):
            return None
        doubt = self._mislabelled(figures)
        if doubt and doubt.is_exact:
            return doubt
        if is_sentence:
            ruling = self._claims.in_prose(value, may_estimate=doubt is None)
        else:
            # The classifier was fitted on sentences, and a key with a value is none.
            ruling = self._claims.of_claim(f"The {_KEY_BREAK.sub(' ', key).strip()} is {value.rstrip('.')}.")
        if ruling is None:
            return doubt
        # A reason cuts its quotations short, so that personal data in one may not be recognised.
        is_private = any(find_pii(passage.text) for passage in ruling.passages)
        reason = "(not shown: the passage holds personal data)" if is_private else ruling.reason
        verb = "says" if ruling.exact else "seems to say"
        return _Objection(f"The source {verb} otherwise: {reason}", ruling.exact)

    def _mislabelled(self, figures: list[Figure]) -> _Objection | None:
        doubt = None
        for mismatch in filter(None, map(self._labels.mismatch, figures)):
            doubt = _Objection(self._described(mismatch), mismatch.is_exact)
            if mismatch.is_exact:
                break
        return doubt

    def _described(self, mismatch: Mismatch) -> str:
        if self._has_pii:
            return "The source gives this figure for something else, and another figure for this."
        claimed, stated = mismatch.claimed.number, mismatch.stated.number
        return f"The source gives {claimed} for something else, and {stated} for this."

    @cached_property
    def _has_pii(self) -> bool:
        return bool(find_pii(self._source.full_text))

    @cached_property
    def _labels(self) -> Labels:
        texts = [message.text for message in self._source.messages]
        return Labels(texts + [text for call in self._source.calls for text in (call.input, call.output)])

    @cached_property
    def _claims(self) -> Contradictions:
        """The user's words count in full: the packet must be true to what was said, right or wrong."""
        claims = Contradictions()
        for n, message in enumerate(self._source.messages):
            claims.read(f"conversation[{n}]", message.text)
        for n, call in enumerate(self._source.calls):
            claims.read(f"tool_history[{n}]", call.output, call.tool)
        return claims
