"""Counting tokens and dollars against the budgets."""

import json
from collections.abc import Mapping

from pytest_chp.config.settings import Budgets, Price
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.metering import Meter
from pytest_chp.core.traces import FailureKind
from pytest_chp.models.providers import provider_of
from pytest_chp.wire.messages import Json, Reply

_CHARACTERS_PER_TOKEN = 4


class Spending:
    def __init__(self, budgets: Budgets, prices: Mapping[str, Price]) -> None:
        self._budgets = budgets
        short = {name.partition("/")[2]: price for name, price in prices.items() if provider_of(name)}
        self._prices = {**short, **prices}
        self._spent_usd = 0.0

    def require_room(self) -> None:
        if self._spent_usd >= self._budgets.run_cap_usd:
            raise RunFailed(
                f"the gate has spent ${self._spent_usd:.4g}; its cap is ${self._budgets.run_cap_usd:.4g}",
                "Run fewer tasks, or raise `budgets.run_cap_usd`.",
                FailureKind.RUN_CAP,
            )

    def charge(self, request: Json, reply: Reply, meter: Meter, cached: bool) -> None:
        written = reply.written + "".join(call.arguments for call in reply.tool_requests)
        read = _count(reply.input_tokens) or len(json.dumps(request)) // _CHARACTERS_PER_TOKEN
        generated = _count(reply.output_tokens) or -(-len(written) // _CHARACTERS_PER_TOKEN)
        price = self._prices.get(str(request.get("model")))
        cost = (read * price.input + generated * price.output) / 1e6 if price else 0.0
        meter.generated_tokens += generated
        meter.worth_usd += cost
        usage = meter.usage
        if cached:
            usage.cache_hits += 1
            return
        self._spent_usd += cost
        usage.calls += 1
        usage.unpriced_calls += price is None
        usage.input_tokens += read
        usage.output_tokens += generated
        usage.cost_usd += cost

    def enforce(self, meter: Meter) -> None:
        budgets = self._budgets
        if meter.generated_tokens > budgets.max_tokens_per_trace:
            raise RunFailed(
                f"the run generated {meter.generated_tokens} tokens; "
                f"its budget is {budgets.max_tokens_per_trace}",
                "Ask for shorter reasoning, or raise `budgets.max_tokens_per_trace`.",
                FailureKind.BUDGET,
            )
        if meter.worth_usd > budgets.max_cost_usd:
            raise RunFailed(
                f"the run cost ${meter.worth_usd:.4g}; its budget is ${budgets.max_cost_usd:.4g}",
                "Shorten the prompt or the reasoning, or raise `budgets.max_cost_usd`.",
                FailureKind.BUDGET,
            )


def _count(reported: object) -> int:
    """0 where the server gave no usable count. It is then estimated, so that the budgets still bind."""
    return reported if isinstance(reported, int) and reported > 0 else 0
