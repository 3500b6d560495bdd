"""A playbook as plain data and as prompt text, and when two of its rules say the same."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from pytest_chp.text.words import stem, word_set

_TOKEN = re.compile(r"`[^`]+`|\w+(?:[.,/-]\w+)*|[^\w\s.,;:!?'\"“”]|!=")
_NEGATION = re.compile(r"\b(?:do not|don['’]t|must not|never)\b", re.IGNORECASE)
_PADDING = word_set("a an the please always you your must be sure make to that do kindly remember")
_SYNONYMS = {"verify": "check", "every": "each", "invoke": "call", "reply": "answer", "respond": "answer"}


class Section(StrEnum):
    HARD_RULES = "hard_rules"
    SNIPPETS = "snippets"
    PITFALLS = "pitfalls"
    APIS = "apis"
    VERIFICATION_CHECKLIST = "verification_checklist"
    DOMAIN_CONCEPTS = "domain_concepts"

    @property
    def heading(self) -> str:
        return "APIs" if self is Section.APIS else self.replace("_", " ").capitalize()


@dataclass(slots=True)
class Rule:
    id: str
    section: Section
    content: str
    helpful: int = 0
    harmful: int = 0
    faults: dict[str, list[str]] = field(default_factory=dict)
    """The tasks that it was made for, by fault: a code, then any names that narrow it."""
    since: datetime | None = None
    """A run that started before this cannot have read the rule."""
    pinned: bool = False
    comments: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Playbook:
    rules: list[Rule] = field(default_factory=list)
    learnt: list[str] = field(default_factory=list)
    """Every fault that has had a rule, so that one that was pruned or deleted stays out."""
    runs: list[str] = field(default_factory=list)
    """The ids of those already read."""
    comments: list[str] = field(default_factory=list)


def prompt_text(playbook: Playbook) -> str:
    blocks = []
    for section in Section:
        contents = [rule.content for rule in playbook.rules if rule.section is section]
        if contents:
            items = "".join("- " + content.replace("\n", "\n  ") + "\n" for content in contents)
            blocks.append(f"{section.heading}:\n{items}")
    return "\n".join(blocks)


def gist(content: str) -> tuple[str, ...]:
    """Equal for near duplicates: the words in order, without case, punctuation, padding or endings.

    A wrong merge loses a rule, so any word that may matter keeps two apart.
    """
    tokens = _TOKEN.findall(_NEGATION.sub("not", content))
    return tuple(_key(token) for token in tokens if token.lower() not in _PADDING) or (content,)


def _key(token: str) -> str:
    if not token.isalpha():
        return token.strip("`")
    word = token.lower()
    return stem(_SYNONYMS.get(word, word))
