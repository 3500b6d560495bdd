"""The arithmetic of `finance/formulas.py`, as spreadsheet formulas over named ranges."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Schedule:
    """A row of working. `{n}` counts its cells from 1, and `{previous}` is the cell before, or `opening`."""

    formula: str
    periods: str | int
    """How many cells, or the name of a row that has as many."""
    opening: str = ""


@dataclass(frozen=True)
class Model:
    results: dict[str, str]
    schedules: dict[str, Schedule] = field(default_factory=dict)
    from_policy: tuple[str, ...] = ()
    """Inputs that the policy states, by its words for them."""


def _time_to_cover(amount: str, per_period: str) -> str:
    return f'IF({per_period}>0,({amount})/({per_period}),"endless")'


MODELS = {
    "budget_variance": Model(
        {
            "total spending variance": "100*(SUM(lines_actual)-SUM(lines_budget))/SUM(lines_budget)",
            "worst line variance": "MAX(line_variance)",
        },
        {"line_variance": Schedule("100*INDEX(lines_actual,1,{n})/INDEX(lines_budget,1,{n})-100", "lines")},
    ),
    "cash_forecast": Model(
        {
            "closing cash balance": "INDEX(weekly_balance,1,COLUMNS(weekly_balance))",
            "cash trough": "MIN(weekly_balance)",
        },
        {
            "weekly_balance": Schedule(
                "{previous}+INDEX(weekly_receipts,1,{n})-weekly_costs-IF(MOD({n},2)=0,fortnightly_payroll,0)"
                "-SUMIF(one_offs_week,{n},one_offs_amount)",
                "weekly_receipts",
                opening="opening_cash",
            )
        },
    ),
    "operating_model": Model(
        {
            "year-end cash": "opening_cash+SUM(closing_mrr)*gross_margin_percent/100-12*monthly_opex",
            "year-end ARR": "12*INDEX(closing_mrr,1,12)",
        },
        {
            "closing_mrr": Schedule(
                "{previous}*(1-monthly_churn_percent/100)+new_mrr_per_month", 12, opening="opening_mrr"
            )
        },
    ),
    "board_reporting": Model(
        {
            "cash runway": _time_to_cover(
                "cash*COLUMNS(monthly_revenue)", "SUM(monthly_spending)-SUM(monthly_revenue)"
            ),
            "revenue attainment": "100*SUM(monthly_revenue)/SUM(planned_revenue)",
        }
    ),
    "payables_timing": Model(
        {
            "discount APR": "100*discount_percent*365/((100-discount_percent)*(net_days-discount_days))",
            "cash after payment": "cash-invoice*(100-discount_percent)/100",
        }
    ),
    "decision_impact": Model(
        {
            "payback period": _time_to_cover(
                "upfront_cost", "added_monthly_revenue*gross_margin_percent/100-added_monthly_cost"
            ),
            "downside runway": _time_to_cover("cash-upfront_cost", "monthly_burn+added_monthly_cost"),
        }
    ),
    "saas_kpis": Model(
        {
            "net revenue retention": "100+100*(expansion_arr-contraction_arr-churned_arr)/opening_arr",
            "customer acquisition cost": _time_to_cover("sales_and_marketing", "new_customers"),
            "CAC payback": _time_to_cover(
                "12*sales_and_marketing", "new_customer_arr*gross_margin_percent/100"
            ),
        }
    ),
    "investment_committee": Model(
        {
            "net present value": "NPV(discount_rate/100,yearly_cash_flows)-outlay",
            "payback period": 'IF(COUNT(repaid_after)>0,MIN(repaid_after),"endless")',
        },
        {
            "still_owed": Schedule(
                "{previous}-INDEX(yearly_cash_flows,1,{n})", "yearly_cash_flows", opening="outlay"
            ),
            "repaid_after": Schedule(
                "IF(AND(INDEX(still_owed,1,{n})<=0,INDEX(yearly_cash_flows,1,{n})>0),"
                'MAX({n}-1,{n}+INDEX(still_owed,1,{n})/INDEX(yearly_cash_flows,1,{n})),"")',
                "yearly_cash_flows",
            ),
        },
        from_policy=("discount rate",),
    ),
}
