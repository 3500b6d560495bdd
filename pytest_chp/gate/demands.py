"""Taking stock of what a golden demands, so that a later run can tell what it has lost."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from pytest_chp.core.assertions import Assertions
from pytest_chp.core.calls import show_call
from pytest_chp.core.code_answers import SandboxSpec
from pytest_chp.core.json_values import excerpt
from pytest_chp.core.scope import Demands
from pytest_chp.core.tasks import Counterfactual, Golden, ToolPattern
from pytest_chp.privacy.pii import redact
from pytest_chp.text.quantities import find_quantities

_LONGEST = 200
_DIGEST_BYTES = 5


def demands_of(golden: Golden) -> Demands:
    """Each is as small as can be, so that adding to a golden never reads as a loss."""
    required = [
        *_of_a_run(golden.expected_tools, golden.forbidden_tools, golden.assertions),
        *_others(golden),
    ]
    required += [demand for each in golden.counterfactuals for demand in _of_counterfactual(each)]
    required += [f"user_turns: {said}" for said in golden.user_turns]
    for number, turn in enumerate(golden.earlier_turns, 1):
        required += [f"turn {number}, {demand}" for demand in _of_a_turn(turn)] if turn else []
    allowed = [f"the optional call {show_call(call)}" for call in golden.expected_tools if call.optional]
    allowed += [
        f"any order of {call.name}'s {name}" for call in golden.expected_tools for name in call.unordered
    ]
    allowed += _allowed_in_sandbox(golden.sandbox) if golden.sandbox else ()
    margin = 0.0
    if tolerance := golden.assertions.tolerance:
        margin = max(float(tolerance.margin(find_quantities(text)[0].value)) for text in golden.expected)
    return Demands(_by_digest(required), _by_digest(allowed), margin)


def _of_a_run(
    expected: Sequence[ToolPattern], forbidden: Sequence[ToolPattern], assertions: Assertions
) -> Iterator[str]:
    for call in expected:
        if not call.optional:
            yield f"expected_tools: {call.name}"
            yield from (
                f"expected_tools: {show_call(replace(call, args={k: v}))}" for k, v in call.args.items()
            )
    yield from (f"forbidden_tools: {show_call(call) if call.args else call.name}" for call in forbidden)
    for field in ("contains", "not_contains", "matches"):
        yield from (f"{field}: {text}" for text in getattr(assertions, field))
    if assertions.json_schema:
        yield f"json_schema: {_json(assertions.json_schema)}"
    if assertions.tool_order:
        names = [call.name for call in expected]
        yield from (f"tool_order: {first} before {then}" for first, then in combinations(names, 2))


def _of_a_turn(turn: Golden) -> Iterator[str]:
    yield from _of_a_run(turn.expected_tools, turn.forbidden_tools, turn.assertions)
    if turn.expected:
        yield f"expected: {' or '.join(sorted(turn.expected))}"


def _of_counterfactual(declared: Counterfactual) -> Iterator[str]:
    demands = [*_of_a_run(declared.expected_tools or (), declared.forbidden_tools, declared.assertions)]
    if declared.must_move is not None:
        demands.append(f"decision: {'different' if declared.must_move else 'same'}")
    if declared.expected:
        demands.append(f"expected: {' or '.join(sorted(declared.expected))}")
    if declared.expected_tools == ():
        demands.append("no action")
    return (f"counterfactuals: {_json(declared.changes)}, {demand}" for demand in demands)


def _others(golden: Golden) -> Iterator[str]:
    yield from (f"rubric: {line}" for line in (golden.rubric or "").splitlines() if line.strip())
    yield from (f"irrelevant: {'.'.join(parts)}" for parts in golden.irrelevant)
    yield from (
        f"relations: {relation.words}" for relation in (golden.space.relations if golden.space else ())
    )
    yield from _of_sandbox(golden.sandbox) if golden.sandbox else ()
    for field in ("failure_example", "manifest", "probes"):
        if value := getattr(golden, field):
            yield f"{field}: {_json(value)}"


def _of_sandbox(spec: SandboxSpec) -> Iterator[str]:
    yield from (f"sandbox: {check}" for check in spec.checks)
    if spec.stress:
        yield "sandbox.stress"
    if repository := spec.repository:
        yield f"sandbox.repository: {repository.name}"
        yield f"sandbox.command: {repository.command}"
        yield from (f"sandbox.protected: {pattern}" for pattern in repository.protected)
        if repository.prints:
            yield f"sandbox.prints: {repository.prints}"


def _allowed_in_sandbox(spec: SandboxSpec) -> Iterator[str]:
    yield from (f"sandbox.hosts: {name}:{port}" for name, port in spec.limits.hosts)
    if repository := spec.repository:
        yield from (f"sandbox.may_edit: {pattern}" for pattern in repository.may_edit)
        # It can rewrite the tests.
        if repository.setup:
            yield f"sandbox.setup: {repository.setup}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _by_digest(demands: Iterable[str]) -> dict[str, str]:
    """A digest would give a short number away, so personal data counts for one byte of it and no more."""
    seen: Counter[str] = Counter()
    listed = {}
    for demand in demands:
        words = redact(demand)
        key = f"{words} {_digest(demand, 1)}"
        seen[key] += 1
        shown = words if len(words) <= _LONGEST else f"{excerpt(words, 0, _LONGEST)}..."
        listed[f"d{_digest(f'{key} {seen[key]}', _DIGEST_BYTES)}"] = shown
    return listed


def _digest(text: str, size: int) -> str:
    return hashlib.blake2b(ascii(text).encode(), digest_size=size).hexdigest()
