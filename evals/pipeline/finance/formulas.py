"""The arithmetic: from a company's books to named results."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from evals.rules import figure_after

Books = Mapping[str, Any]
Figures = dict[str, Decimal]
ENDLESS = Decimal("Infinity")


def time_to_cover(amount: Decimal, per_period: Decimal) -> Decimal:
    return amount / per_period if per_period > 0 else ENDLESS


def budget_variance(books: Books, policy: str) -> Figures:
    lines = books["lines"].values()
    budget, actual = (sum(line[column] for line in lines) for column in ("budget", "actual"))
    return {
        "total spending variance": 100 * (actual - budget) / budget,
        "worst line variance": max(100 * line["actual"] / line["budget"] - 100 for line in lines),
    }


def cash_forecast(books: Books, policy: str) -> Figures:
    balance, balances = books["opening_cash"], []
    for week, receipts in enumerate(books["weekly_receipts"], start=1):
        payroll = books["fortnightly_payroll"] if week % 2 == 0 else 0
        one_offs = sum(payment["amount"] for payment in books["one_offs"] if payment["week"] == week)
        balance += receipts - books["weekly_costs"] - payroll - one_offs
        balances.append(balance)
    return {"closing cash balance": balance, "cash trough": min(balances)}


def operating_model(books: Books, policy: str) -> Figures:
    mrr, cash = books["opening_mrr"], books["opening_cash"]
    for _month in range(12):
        mrr += books["new_mrr_per_month"] - mrr * books["monthly_churn_percent"] / 100
        cash += mrr * books["gross_margin_percent"] / 100 - books["monthly_opex"]
    return {"year-end cash": cash, "year-end ARR": 12 * mrr}


def board_reporting(books: Books, policy: str) -> Figures:
    revenue, months = sum(books["monthly_revenue"], Decimal(0)), len(books["monthly_revenue"])
    burn = sum(books["monthly_spending"]) - revenue
    return {
        "cash runway": time_to_cover(books["cash"] * months, burn),
        "revenue attainment": 100 * revenue / sum(books["planned_revenue"]),
    }


def payables_timing(books: Books, policy: str) -> Figures:
    discount, days_early = books["discount_percent"], books["net_days"] - books["discount_days"]
    return {
        "discount APR": 100 * discount * 365 / ((100 - discount) * days_early),
        "cash after payment": books["cash"] - books["invoice"] * (100 - discount) / 100,
    }


def decision_impact(books: Books, policy: str) -> Figures:
    margin = books["added_monthly_revenue"] * books["gross_margin_percent"] / 100
    cost, upfront = books["added_monthly_cost"], books["upfront_cost"]
    return {
        "payback period": time_to_cover(upfront, margin - cost),
        "downside runway": time_to_cover(books["cash"] - upfront, books["monthly_burn"] + cost),
    }


def saas_kpis(books: Books, policy: str) -> Figures:
    retained = books["opening_arr"] + books["expansion_arr"] - books["contraction_arr"] - books["churned_arr"]
    spend = books["sales_and_marketing"]
    yearly_margin = books["new_customer_arr"] * books["gross_margin_percent"] / 100
    return {
        "net revenue retention": 100 * retained / books["opening_arr"],
        "customer acquisition cost": spend / books["new_customers"] if books["new_customers"] else ENDLESS,
        "CAC payback": time_to_cover(12 * spend, yearly_margin),
    }


def investment_committee(books: Books, policy: str) -> Figures:
    growth = 1 + figure_after("discount rate", policy) / 100
    flows = books["yearly_cash_flows"]
    present_value = sum(flow / growth**year for year, flow in enumerate(flows, start=1))
    return {
        "net present value": present_value - books["outlay"],
        "payback period": years_to_repay(books["outlay"], flows),
    }


def years_to_repay(owed: Decimal, flows: list[Decimal]) -> Decimal:
    for whole_years, flow in enumerate(flows):
        if flow >= owed:
            return whole_years + time_to_cover(owed, flow)
        owed -= flow
    return ENDLESS
