"""A first manifest from a role's description, by rule."""

import re
from typing import Any

from pytest_chp.packets.manifest.rules import NOT_IN_ID
from pytest_chp.packets.manifest.schema import VERSION
from pytest_chp.packets.selection.selector import valid_manifest
from pytest_chp.text.patterns import lazy_pattern

_CLAUSE_END = lazy_pattern(r"[.;!?](?:\s|$)|\n|\bbut\b")
_REFUSAL = lazy_pattern(r"\b(?:never|not|no|without|exclud\w+|ignor\w+)\b|n['’]t\b")
_FIELD = lazy_pattern(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|\b[a-z]+ id\b|\b(?:ssn|dob|passport|password)\b")
_FILLER = lazy_pattern("agent|always|every|from|have|into|must|needs?|should|that|their|them|this|when|with")


def draft_manifest(agent_id: str, description: str, *, token_budget: int = 2000) -> dict[str, Any]:
    """Field names are carried, or excluded where they follow a refusal. Other words become tags."""
    if not (isinstance(agent_id, str) and isinstance(description, str) and agent_id and description.strip()):
        raise ValueError("`agent_id` and `description` must be text that is not empty")
    parts = [_REFUSAL.split(clause, maxsplit=1) for clause in _CLAUSE_END.split(description.lower())]
    wanted, refused = "\n".join(p[0] for p in parts), "\n".join(p[1] for p in parts if p[1:])
    exclude = list(dict.fromkeys(_FIELD.findall(refused)))
    keys = [key for key in dict.fromkeys(_FIELD.findall(wanted)) if not any(term in key for term in exclude)]
    words = dict.fromkeys(re.findall(r"[^\W\d_]{4,}", _FIELD.sub(" ", wanted)))
    tags = [word for word in words if not _FILLER.fullmatch(word)][:8]
    manifest = {
        "chp_version": VERSION,
        "agent_id": NOT_IN_ID.sub("-", agent_id),
        "task": description.strip(),
        "requires": {"must_carry": keys, "domain_tags": tags, "exclude": exclude},
        "token_budget": token_budget,
        "on_missing": "warn",
    }
    valid_manifest(manifest)
    return manifest
