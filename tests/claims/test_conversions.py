"""A claim with a unit, against a field that gives none or another."""

import json

import pytest

from benchmarks.claims.plain import BLOCKED, Case, outcome

FIGURES = [
    ({"cash runway": 15}, "The cash runway is {}.", ["7,777 months", "9 months", "40 years"],
     ["15 months", "15 weeks", "1.25 years", "65 weeks", "450 days", "456 days", "180 months"]),
    ({"runway_days": 456}, "The runway is {}.", ["24 months", "3 years"],
     ["15 months", "16 months", "1.2 years", "65 weeks", "326 business days"]),
    ({"term_months": 18}, "The term is {}.", ["4 years", "90 days"], ["1.5 years", "78 weeks", "540 days"]),
    ({"effort": 16}, "The effort is {}.", ["9 business days"], ["2 business days", "16 hours"]),
    ({"net revenue retention": 112.0}, "The net revenue retention is {}.", ["7,777%", "98%"], ["112%"]),
    ({"net_retention": 1.124}, "Net retention is {}.", ["140%"], ["112%", "112.4%", "12.4%"]),
    ({"spread": 125}, "The spread is {}.", ["4.5%", "300 bps"], ["1.25%", "125 basis points"]),
    ({"variance": -3.2}, "The variance is {}.", ["-8%", "14%"], ["-3.2%", "3%"]),
    ({"variance": 50000, "budget": 1000000}, "The variance is {}.", ["12%", "$70,500"], ["5%", "$50K"]),
    ({"year-end cash": 1464358.23}, "The year-end cash is {}.", ["$7,777", "$2.1 million"],
     ["$1,464,358", "$1.5M", "$1,500,000", "$14,643.58", "$1.46 billion"]),
    ({"closing cash balance": 430000.0}, "The closing cash balance is {}.", ["$7,777"], ["$430K"]),
    ({"revenue": 4.2}, "The revenue is {}.", ["$6.9 million"], ["$4.2 million", "$4,200", "$4.2B"]),
    ({"overtime": 5, "hourly_rate": 31}, "The overtime is {}.", ["$410"], ["$155", "300 minutes"]),
    ({"payload": 1200}, "The payload is {}.", ["75 kg"], ["1.2 kg", "1.2 tonnes", "2,646 lbs"]),
]  # fmt: skip


def said(record, claim, origin="get_figures"):
    return outcome(Case(origin, json.dumps(record), "", ""), claim)


@pytest.mark.parametrize("origin", ["get_figures", "facts"])
@pytest.mark.parametrize(("record", "claim", "lies", "truths"), FIGURES)
def test_a_figure_is_blocked_only_if_no_usual_unit_gives_it(record, claim, lies, truths, origin):
    assert [n for n in lies + truths if said(record, claim.format(n), origin) == BLOCKED] == lies


@pytest.mark.parametrize(
    ("record", "claim"),
    [
        ({"seats": 2}, "The seats are $45."),
        ({"delays": 3}, "The delays were 40 minutes."),
        ({"discount": 25}, "The discount is 10%."),
        ({"distance": 12}, "The distance is 35 minutes."),
        ({"runway": 15, "cash": 3100000}, "The runway is $3,100,000."),
        ({"churn": 12}, "Churn is up 3%."),
        ({"cash runway": 15}, "The target cash runway is 24 months."),
        ({"cash runway": 15}, "The cash runway must be at least 24 months."),
        ({"cash runway": 15}, "The cash runway is not 24 months."),
        ({"cash runway": 15}, "After the raise, the cash runway is 24 months."),
    ],
)
def test_a_figure_of_something_else_is_not_held_to_the_field(record, claim):
    assert said(record, claim) != BLOCKED
