"""A playbook as plain data, and as prompt text."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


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
