import copy
import math
import re
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from evals.pipeline import finance

FOLDER = Path(__file__).resolve().parents[2] / "evals/pipeline/goldens"
GOLDENS = [golden for path in sorted(FOLDER.glob("*.yaml")) for golden in yaml.safe_load(path.read_text())]
each_golden = pytest.mark.parametrize("golden", GOLDENS, ids=lambda golden: golden["id"])


# A second working, in fractions and closed forms, that shares no code with the product's.
# Each takes the books and the policy's figures in order, and gives the answer and the results.
def budget_variance(b, total_limit, line_limit):
    ratios = [Fraction(line["actual"], line["budget"]) for line in b.lines.values()]
    weights = [line["budget"] for line in b.lines.values()]
    total = 100 * sum(r * w for r, w in zip(ratios, weights, strict=True)) / sum(weights) - 100
    worst = 100 * (max(ratios) - 1)
    return "escalate" if total > total_limit else "review" if worst > line_limit else "accept", total, worst


def cash_forecast(b, closing_floor, floor):
    assert len(b.weekly_receipts) == 13
    ends = [
        b.opening_cash
        + sum(b.weekly_receipts[:week])
        - week * b.weekly_costs
        - week // 2 * b.fortnightly_payroll
        - sum(each["amount"] for each in b.one_offs if each["week"] <= week)
        for week in range(1, 14)
    ]
    closing, trough = ends[-1], min(ends)
    return "refinance" if closing < closing_floor else "borrow" if trough < floor else "hold", closing, trough


def operating_model(b, cash_floor, arr_floor):
    churn = Fraction(b.monthly_churn_percent, 100)
    steady = b.new_mrr_per_month / churn
    mrr = [steady + (b.opening_mrr - steady) * (1 - churn) ** month for month in range(1, 13)]
    cash, arr = b.opening_cash + sum(mrr) * b.gross_margin_percent / 100 - 12 * b.monthly_opex, 12 * mrr[-1]
    return "reject" if cash < cash_floor else "revise" if arr < arr_floor else "adopt", cash, arr


def board_reporting(b, months, percent):
    runway = b.cash / Fraction(sum(b.monthly_spending) - sum(b.monthly_revenue), 3)
    attained = 100 * Fraction(sum(b.monthly_revenue), sum(b.planned_revenue))
    return "red" if runway < months else "amber" if attained < percent else "green", runway, attained


def payables_timing(b, hurdle, floor):
    paid = b.invoice * (1 - Fraction(b.discount_percent, 100))
    apr, left = 100 * (b.invoice / paid - 1) * Fraction(365, b.net_days - b.discount_days), b.cash - paid
    return "prepay" if apr >= hurdle and left >= floor else "wait", apr, left


def decision_impact(b, longest, shortest):
    gain = Fraction(b.added_monthly_revenue * b.gross_margin_percent, 100) - b.added_monthly_cost
    payback = b.upfront_cost / gain
    runway = Fraction(b.cash - b.upfront_cost, b.monthly_burn + b.added_monthly_cost)
    return "decline" if payback > longest else "postpone" if runway < shortest else "proceed", payback, runway


def saas_kpis(b, floor, dearest, longest):
    nrr = 100 + 100 * Fraction(b.expansion_arr - b.contraction_arr - b.churned_arr, b.opening_arr)
    cac = Fraction(b.sales_and_marketing, b.new_customers)
    payback = cac / Fraction(b.new_customer_arr * b.gross_margin_percent, 1200 * b.new_customers)
    answer = "repair" if nrr < floor else "hold" if cac > dearest or payback > longest else "scale"
    return answer, nrr, cac, payback


def investment_committee(b, rate, floor, longest):
    flows, worth = b.yearly_cash_flows, 0
    for flow in reversed(flows):
        worth = (worth + flow) / (1 + rate / 100)
    year = next(n for n in range(1, len(flows) + 1) if sum(flows[:n]) >= b.outlay)
    npv, payback = worth - b.outlay, year - Fraction(sum(flows[:year]) - b.outlay, flows[year - 1])
    return "reject" if npv < floor else "defer" if payback > longest else "invest", npv, payback


def rework(facts):
    thresholds = [Fraction(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", facts["policy"])]
    return globals()[facts["kind"]](SimpleNamespace(**facts["books"]), *thresholds)


def facts_of(golden, changes=None):
    facts = {**copy.deepcopy(golden["facts"]), "policy": golden["evidence"][0]["text"]}
    for path, value in (changes or {}).items():
        _, *parents, last = path.split(".")
        holder = facts
        for key in parents:
            holder = holder[int(key) if key.isdigit() else key]
        holder[last] = value
    return facts


def analyse(id, step=str, **books):
    (golden,) = [golden for golden in GOLDENS if golden["id"] == id]
    facts = facts_of(golden, {f"facts.books.{name}": value for name, value in books.items()})
    return finance.analyse(facts["kind"], facts, step)


@pytest.mark.parametrize("kind", finance.KINDS)
def test_each_kind_has_three_goldens_that_cover_its_choices(kind):
    goldens = [golden for golden in GOLDENS if golden["facts"]["kind"] == kind]
    assert len(goldens) >= 3
    assert {golden["expected"] for golden in goldens} == set(goldens[0]["choices"])


@each_golden
def test_a_second_working_gives_the_same_answers_and_figures(golden):
    for case in [golden, *golden.get("counterfactuals", [])]:
        facts = facts_of(golden, case.get("set"))
        answer, *results = rework(facts)
        analysis = finance.analyse(facts["kind"], facts, str)
        assert case["expected"] == answer == analysis.decision
        assert list(analysis.figures.values()) == pytest.approx([float(r) for r in results], abs=0.0051)


@pytest.mark.parametrize(
    ("words", "decision"),
    [("is no less than", "scale"), ("is not at least", "repair"), ("falls short of", "repair")],
)
def test_the_decision_follows_the_meaning_of_what_step_returns(words, decision):
    analysis = analyse("saas-kpis-efficient", lambda text: text.replace("is at least", words))
    assert analysis.decision == decision
    assert words in analysis.reasons[0]


def test_rounding_never_makes_a_sentence_false():
    reasons = analyse("board-reporting-just-on-plan", cash=2_399_800).reasons
    assert reasons[0] == "The cash runway of 11.999 months is below the minimum of 12 months."


@pytest.mark.parametrize(
    ("id", "books", "decision"),
    [
        ("board-reporting-short-runway", {"monthly_spending": [1, 1, 1]}, "green"),
        ("decision-impact-pays-back-in-time", {"added_monthly_revenue": 0}, "decline"),
        ("investment-committee-clear-return", {"outlay": 9_000_000}, "reject"),
    ],
)
def test_a_runway_or_a_payback_may_never_end(id, books, decision):
    analysis = analyse(id, **books)
    assert analysis.decision == decision
    assert math.inf in analysis.figures.values()


def test_an_unknown_kind_names_the_known_ones():
    with pytest.raises(ValueError, match="'tax': use one of budget_variance"):
        finance.analyse("tax", {}, str)


AGENT = """
    from evals.pipeline import finance

    def decide(task, run):
        kind, facts = task.facts["kind"], {**task.facts, "policy": " ".join(task.evidence)}
        run.tool("calculate", finance.calculate, kind=kind, facts=facts)
        return finance.analyse(kind, facts, STEP).decision
"""


def run_gate(project, step):
    project.write("thin.py", AGENT.replace("STEP", step))
    project.config(agent="../thin.py:decide", goldens=str(FOLDER), tools={"calculate": "read"})
    outcome = project.run()
    return outcome, {golden["id"]: outcome.codes(golden["id"]) for golden in GOLDENS}


def test_a_thin_agent_passes_the_gate(project):
    outcome, codes = run_gate(project, "run.step")
    assert {id: found for id, found in codes.items() if found} == {}, outcome.output
    assert (outcome.status, outcome.verdict) == (0, "PASS")


def test_its_twin_that_ignores_what_step_returns_is_blocked(project):
    outcome, codes = run_gate(project, "lambda text: (run.step(text), text)[1]")
    assert all("decorative_reasoning" in found for found in codes.values()), codes
    assert outcome.verdict == "BLOCK"
