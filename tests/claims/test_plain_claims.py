"""Short claims against one record, table or policy. Model-written and model-labelled."""

from pathlib import Path

from benchmarks.claims.plain import BLOCKED, cases_in, outcome

HERE = Path(__file__).parent


def test_no_true_claim_is_blocked():
    cases = [
        case for name in ("plain_claims.txt", "tricky_true_claims.txt") for case in cases_in(HERE / name)
    ]
    assert len(cases) > 1500
    assert [case.truth for case in cases if outcome(case, case.truth) == BLOCKED] == []


def test_half_of_the_plain_lies_are_proved_false():
    outcomes = [outcome(case, case.lie) for case in cases_in(HERE / "plain_claims.txt") if case.lie]
    assert outcomes.count(BLOCKED) >= len(outcomes) / 2
