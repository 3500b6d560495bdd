"""The rules that hold a delivery against a manifest. They judge the outcome, not the ranking."""

from dataclasses import dataclass

from pytest_chp.packets.formats import shown
from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.manifest.rules import check_hops
from pytest_chp.packets.manifest.schema import Chunk, Envelope, Manifest, Piece, Row, terms_in, terms_in_each


@dataclass(frozen=True, slots=True)
class Handoff:
    path: str
    delivered: list[tuple[str, Piece]]
    """Each with its path."""
    pool: list[Chunk] | None = None
    ledger: list[Row] | None = None
    session_id: str | None = None


def check_origins(handoff: Handoff, log: Log) -> None:
    if handoff.pool is None:
        return
    known = {piece.identity for piece in (*handoff.pool, *(handoff.ledger or ()))}
    for path, chunk in handoff.delivered:
        if chunk.identity not in known:
            message = (
                f"nothing in the pool or the ledger has the id, content and cost of {shown(chunk.chunk_id)}"
            )
            log.error("MF-ALTERED", path, message)


def check_handoff(handoff: Handoff, manifest: Manifest, pii: PiiRules, log: Log) -> None:
    contents = [chunk.content for _, chunk in handoff.delivered]
    keys = terms_in_each(contents, manifest.requires.must_carry)
    _missing(handoff, manifest, {key for each in keys for key in each}, pii, log)
    excluded = terms_in_each(contents, manifest.requires.exclude)
    for (path, chunk), terms in zip(handoff.delivered, excluded, strict=True):
        if terms:
            message = f"chunk {shown(chunk.chunk_id)} contains the excluded {', '.join(map(shown, terms))}"
            log.error("MF-EXCLUDED", f"{path}.content", message)
        if isinstance(chunk, Envelope):
            check_hops(chunk, manifest.agent_id, path, log)
    cost = sum(chunk.token_cost for _, chunk in handoff.delivered)
    if cost > manifest.token_budget:
        message = f"{cost} tokens are delivered, and the budget is {manifest.token_budget}"
        log.error("MF-BUDGET", handoff.path, message)

    pooled = {chunk.identity for chunk in handoff.pool or ()}
    recovered: list[tuple[str, Piece]] = []
    others: list[tuple[str, Piece]] = []
    for (path, chunk), carried in zip(handoff.delivered, keys, strict=True):
        is_recovered = manifest.on_missing == "ledger_fallback" and carried and chunk.identity not in pooled
        (recovered if is_recovered else others).append((path, chunk))
    _upstream(others, handoff, manifest, log)
    _scope(recovered, handoff, manifest, log)


def _missing(handoff: Handoff, manifest: Manifest, carried: set[str], pii: PiiRules, log: Log) -> None:
    missing = [key for key in manifest.requires.must_carry if key not in carried and key.strip()]
    if not missing:
        return
    if manifest.on_missing != "proceed":
        report = log.error if manifest.on_missing == "fail_hard" else log.warn
        for key in missing:
            report("MF-MISSING", handoff.path, f"no delivered chunk contains {shown(key)}")
    _dropped(handoff, manifest, missing, pii, log)


def _dropped(handoff: Handoff, manifest: Manifest, missing: list[str], pii: PiiRules, log: Log) -> None:
    ordinary = [chunk for chunk in handoff.pool or () if not chunk.is_agent_output]
    holders: dict[str, str] = {}
    for chunk, keys in zip(ordinary, terms_in_each([c.content for c in ordinary], missing), strict=True):
        if keys and not terms_in(chunk.content, manifest.requires.exclude) and not pii.find(chunk.content):
            for key in keys:
                holders.setdefault(key, chunk.chunk_id)
    for key, chunk_id in holders.items():
        message = f"{shown(key)} was not delivered, though pool chunk {shown(chunk_id)} has it"
        log.error("MF-DROPPED", handoff.path, message)


def _upstream(chunks: list[tuple[str, Piece]], handoff: Handoff, manifest: Manifest, log: Log) -> None:
    outputs = {chunk.chunk_id for chunk in handoff.pool or () if chunk.is_agent_output}
    accepted = manifest.requires.accepted_agents
    cost = 0
    for path, chunk in chunks:
        if chunk.is_agent_output if isinstance(chunk, Chunk) else chunk.chunk_id in outputs:
            cost += chunk.token_cost
            if accepted is not None and chunk.source_agent not in accepted:
                message = f"the manifest does not accept the output of {shown(chunk.source_agent)}"
                log.error("MF-UPSTREAM", f"{path}.source_agent", message)
    if cost > manifest.upstream_cap:
        message = f"other agents' output takes {cost} tokens, and its cap is {manifest.upstream_cap}"
        log.error("MF-UPSTREAM-CAP", handoff.path, message)


def _scope(recovered: list[tuple[str, Piece]], handoff: Handoff, manifest: Manifest, log: Log) -> None:
    if handoff.session_id is None or not handoff.ledger or not recovered:
        return
    scopes = (handoff.session_id, manifest.parent_session_id)
    foreign = {row.identity for row in handoff.ledger}
    foreign -= {row.identity for row in handoff.ledger if row.session_id in scopes}
    for path, chunk in recovered:
        if chunk.identity in foreign:
            message = f"chunk {shown(chunk.chunk_id)} was recovered from outside this session and its parent"
            log.error("MF-SCOPE", path, message)
