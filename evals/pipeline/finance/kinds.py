"""The kinds of finance question: what each calculates, and what each result decides."""

from collections.abc import Callable
from dataclasses import dataclass

from evals.pipeline.finance import formulas
from evals.pipeline.finance.criteria import Criterion
from evals.reading import Relation

AT_LEAST, AT_MOST = Relation.AT_LEAST, Relation.AT_MOST


@dataclass(frozen=True)
class Kind:
    formula: Callable[[formulas.Books, str], formulas.Figures]
    criteria: list[Criterion]
    """Gravest first: the first that is not met decides."""
    all_met: str


KINDS = {
    "budget_variance": Kind(
        formulas.budget_variance,
        [
            Criterion("total spending variance", AT_MOST, "%", otherwise="escalate"),
            Criterion("worst line variance", AT_MOST, "%", otherwise="review"),
        ],
        all_met="accept",
    ),
    "cash_forecast": Kind(
        formulas.cash_forecast,
        [
            Criterion("closing cash balance", AT_LEAST, "$", otherwise="refinance"),
            Criterion("cash trough", AT_LEAST, "$", otherwise="borrow"),
        ],
        all_met="hold",
    ),
    "operating_model": Kind(
        formulas.operating_model,
        [
            Criterion("year-end cash", AT_LEAST, "$", otherwise="reject"),
            Criterion("year-end ARR", AT_LEAST, "$", otherwise="revise"),
        ],
        all_met="adopt",
    ),
    "board_reporting": Kind(
        formulas.board_reporting,
        [
            Criterion("cash runway", AT_LEAST, " months", otherwise="red"),
            Criterion("revenue attainment", AT_LEAST, "%", otherwise="amber"),
        ],
        all_met="green",
    ),
    "payables_timing": Kind(
        formulas.payables_timing,
        [
            Criterion("discount APR", AT_LEAST, "%", otherwise="wait"),
            Criterion("cash after payment", AT_LEAST, "$", otherwise="wait"),
        ],
        all_met="prepay",
    ),
    "decision_impact": Kind(
        formulas.decision_impact,
        [
            Criterion("payback period", AT_MOST, " months", otherwise="decline"),
            Criterion("downside runway", AT_LEAST, " months", otherwise="postpone"),
        ],
        all_met="proceed",
    ),
    "saas_kpis": Kind(
        formulas.saas_kpis,
        [
            Criterion("net revenue retention", AT_LEAST, "%", otherwise="repair"),
            Criterion("customer acquisition cost", AT_MOST, "$", otherwise="hold"),
            Criterion("CAC payback", AT_MOST, " months", otherwise="hold"),
        ],
        all_met="scale",
    ),
    "investment_committee": Kind(
        formulas.investment_committee,
        [
            Criterion("net present value", AT_LEAST, "$", otherwise="reject"),
            Criterion("payback period", AT_MOST, " years", otherwise="defer"),
        ],
        all_met="invest",
    ),
}
