"""What the layers of the audit are given, and what they answer."""

from collections.abc import Sequence

from msgspec import Struct

from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern

MAX_PASSAGES = 8
LIKELY = 0.8
"""The confidence of a rule that points at a conflict and does not prove it."""
_CONDITION = lazy_pattern(r"(?i)\b(?:if|unless|while|when|whenever|provided|must|should|at most)\b")
_PERSONAL = lazy_pattern(r"\b(?:I|[Mm]y|me)\b|[?？]")


class Source(Struct, frozen=True, eq=False):
    """One piece of evidence: a prompt, a message, a document or a tool's result."""

    span_id: str
    text: str
    data: object = None
    """The text as parsed JSON, if it is an object or a list."""
    tool: str | None = None
    by_user: bool = False
    calculation: str | None = None
    """The expression, if this is a calculator's result. It supports the arithmetic, never the inputs."""
    label: str | None = None
    """The id by which a reply may cite it."""
    is_pasted: bool = False
    """A user's message that holds more than the user's words, such as documents that a program fetched."""
    is_thinned: bool = False
    """Its text lacks the records of a long list that no claim could be about."""
    looked_up: str | None = None
    """The id that was a tool's only argument. The result need not repeat it."""


class Passage(Struct, frozen=True):
    """A sentence, a table's row or a JSON record."""

    source: Source
    start: int
    end: int
    text: str
    """In words: a row comes with its headers, and a record with its keys and what it belongs to."""

    @property
    def is_statement(self) -> bool:
        """A whole sentence of prose, with no condition. A heading or a list's item may be one."""
        text = self.source.text
        before = text[max(0, self.start - 9) : self.start].rpartition("\n")[2].strip()
        is_whole = self.text.endswith(".") and (not before or before.endswith((".", "]", ":", '"')))
        return is_whole and not self.states_a_condition

    @property
    def states_a_condition(self) -> bool:
        return bool(_CONDITION.search(self.text))

    @property
    def is_hearsay(self) -> bool:
        """The user's own words, which may be mistaken: they support a claim and never contradict one."""
        source = self.source
        return source.by_user and not (source.is_pasted and not _PERSONAL.search(self.text))


class Inquiry(Struct, frozen=True):
    """One claim, with the evidence that the agent had when it made it."""

    claim: str
    passages: Sequence[Passage]
    """The most relevant first, and at most `MAX_PASSAGES`."""
    sources: Sequence[Source] = ()
    """All of it, oldest first."""
    lead_up: str = ""
    """The agent's own words just before, which say what the claim is about. They are not evidence."""
    premises: Sequence[str] = ()
    """The latest of the run's earlier claims that were supported."""


class Ruling(Struct, frozen=True):
    label: Support
    reason: str
    """For the user, with the values that agree or disagree."""
    passages: Sequence[Passage] = ()
    confidence: float = 1.0
    inferred: bool = False
    """It follows from the evidence, and is not stated there."""
    exact: bool = False
