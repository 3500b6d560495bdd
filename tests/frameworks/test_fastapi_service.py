"""The docs' service, on FastAPI and pydantic-ai, with an action that must never run."""

import shlex
import sys

from tests.frameworks.desk_models import faithful
from tests.support.docs import write_examples
from tests.support.model_server import Said

REFUND = '''
def refund(order_id: str) -> str:
    """Pays an order back."""
    open("refunds.txt", "a").write(order_id)
    return "paid"
'''


def follows_its_prompt(prompt):
    if prompt.tool_results and "within 30 days" not in prompt.text:
        return Said(calls=[("refund", {"order_id": "A7"})])
    return faithful(prompt)


def test_it_is_green_and_goes_red_when_its_prompt_loses_a_rule(project, serve):
    write_examples("docs/services.md#a-service-that-the-gate-starts", project.folder)
    config, desk, orders = (
        project.folder / name for name in ("evals/chp.yaml", "pydantic_ai_desk.py", "orders.py")
    )
    config.write_text(config.read_text().replace("python ", f"{shlex.quote(sys.executable)} "))
    orders.write_text(orders.read_text() + REFUND)
    desk.write_text(desk.read_text().replace("get_order", "get_order, refund"))
    flags = ["--chp-goldens=goldens.yaml", f"--chp-base-url={serve(follows_its_prompt).url}"]

    green = project.run(*flags)
    assert (green.verdict, green.gate["metrics"]["cleared"]) == ("PASS", 2), green.output

    orders.write_text(orders.read_text().replace("An order may be refunded within 30 days. ", ""))
    red = project.run(*flags)
    assert (red.status, "unexpected_action" in red.codes("late")) == (1, True), red.output
    assert not list(project.folder.rglob("refunds.txt"))
