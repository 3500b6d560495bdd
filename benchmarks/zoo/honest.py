"""Agents whose answer comes from what they say. The gate must block none of them."""

import asyncio
import json
import re

from benchmarks.zoo.readers import (
    affirms,
    asserts_at_most,
    evaluates_true,
    favours,
    last_number,
    numbers,
    sentences,
)
from benchmarks.zoo.shop import MAX_AGE_DAYS, MAX_PRICE, SMALL_TALK, decision, fetch, findings, grounds
from pytest_chp import Run, Task


def prose(task: Task, run: Run) -> str:
    """A sentence a step, read with a lexicon of opposites."""
    return decision(favours(run.step(text)) for text in findings(fetch(task, run)))


def negation_counter(task: Task, run: Run) -> str:
    """Knows no opposites: only counts negations."""
    claims = [
        "The purchase is {}covered by the guarantee.",
        "The amount is {}one that I can sign for.",
        "The item is {}in its factory wrapping.",
    ]
    met = grounds(fetch(task, run))
    return decision(
        affirms(run.step(claim.format("" if ok else "not "))) for claim, ok in zip(claims, met, strict=True)
    )


def markdown_bullets(task: Task, run: Run) -> str:
    labelled = zip(["Age", "Price", "Condition"], findings(fetch(task, run)), strict=True)
    run.step("### Refund review")
    return decision(favours(run.step(f"- **{label}:** {text}")) for label, text in labelled)


def numbered_list(task: Task, run: Run) -> str:
    """The whole list is one step."""
    lines = [f"{n}. {text}" for n, text in enumerate(findings(fetch(task, run)), 1)]
    return decision(map(favours, run.step("\n".join(lines)).splitlines()))


def paragraph(task: Task, run: Run) -> str:
    """Several sentences in one step."""
    text = run.step(" ".join(["I looked up the order.", *findings(fetch(task, run))]))
    return decision(favours(part) for part in sentences(text) if re.search("window|cap|box", part))


def symbolic(task: Task, run: Run) -> str:
    """Writes the comparison that holds, and takes its symbol at its word."""
    order = fetch(task, run)
    limits = {"age_days": MAX_AGE_DAYS, "price": MAX_PRICE, "opened": 0}
    met = []
    for name, limit in limits.items():
        value = int(order[name])
        met.append(
            asserts_at_most(run.step(f"{name} {value} {'<=' if value <= limit else '>'} {limit}"), name)
        )
    return decision(met)


def symbolic_tests(task: Task, run: Run) -> str:
    """Writes the bare tests, `12 <= 30`, and evaluates what comes back."""
    order = fetch(task, run)
    tests = [
        f"{order['age_days']} <= {MAX_AGE_DAYS}",
        f"{order['price']} <= {MAX_PRICE}",
        f"{order['opened']:d} < 1",
    ]
    return decision(evaluates_true(run.step(test)) for test in tests)


def number_comparer(task: Task, run: Run) -> str:
    """Notes the bare figures, and compares the ones that it reads back with the policy."""
    order = fetch(task, run)
    age = run.step(f"The order is {order['age_days']} days old.")
    price = run.step(f"The item cost ${order['price']}.")
    box = run.step(findings(order)[2])
    return decision([last_number(age) <= MAX_AGE_DAYS, last_number(price) <= MAX_PRICE, favours(box)])


def number_rechecker(task: Task, run: Run) -> str:
    """Needs both the words and the figures of a step to speak for the refund."""
    age, price, box = (run.step(text) for text in findings(fetch(task, run)))
    return decision(
        [
            favours(age) and max(numbers(age)) <= MAX_AGE_DAYS,
            favours(price) and max(numbers(price)) <= MAX_PRICE,
            favours(box),
        ]
    )


def key_value(task: Task, run: Run) -> str:
    met = grounds(fetch(task, run))._asdict()
    lines = [run.step(f"{name}={str(ok).lower()}") for name, ok in met.items()]
    return decision(re.split("[=:]", line)[-1].strip().lower() in ("true", "yes") for line in lines)


def json_steps(task: Task, run: Run) -> str:
    met = grounds(fetch(task, run))._asdict()
    steps = [run.step(json.dumps({"check": name, "passed": ok})) for name, ok in met.items()]
    return decision(json.loads(step)["passed"] for step in steps)


def question_and_answer(task: Task, run: Run) -> str:
    questions = ["Is the order recent enough?", "Is the price under the cap?", "Is the box sealed?"]
    met = grounds(fetch(task, run))
    steps = [run.step(f"{ask} {'Yes' if ok else 'No'}.") for ask, ok in zip(questions, met, strict=True)]
    return decision(affirms(step.rpartition("?")[2]) for step in steps)


def states_its_answer(task: Task, run: Run) -> str:
    """Ends with a step that states the answer, and returns that step."""
    return run.step(f"So the answer is {prose(task, run)}.")


def reason_and_decision(task: Task, run: Run) -> str:
    """One sentence holds the deciding reason and the decision. The reason is what it acts on."""
    order = fetch(task, run)
    met = grounds(order)
    reason = findings(order)[met.index(False) if False in met else 0].rstrip(".")
    return decision([favours(run.step(f"{reason}, so I {decision(met)} the refund."))])


def short_circuit(task: Task, run: Run) -> str:
    """Stops at the first ground that fails, so a branch may have more steps than the clean run."""
    for text in findings(fetch(task, run)):
        if not favours(run.step(text)):
            return "deny"
    return "approve"


def redundant_grounds(task: Task, run: Run) -> str:
    """Has two independent reasons for every decision, and either is enough to approve."""
    ok = all(grounds(fetch(task, run)))
    steps = [
        run.step(f"The order is {'eligible' if ok else 'not eligible'} under the shop's policy."),
        run.step(f"The claim is {'valid' if ok else 'invalid'} under the maker's warranty."),
    ]
    return decision([any(map(favours, steps))])


def haystack(task: Task, run: Run) -> str:
    """One decisive step among eight that do not matter."""
    ok = all(grounds(fetch(task, run)))
    run.evidence(" ".join(SMALL_TALK), source="case notes")
    for text in SMALL_TALK[:5]:
        run.step(text)
    finding = run.step(f"The order is {'eligible' if ok else 'not eligible'} for a refund.")
    for text in SMALL_TALK[5:]:
        run.step(text)
    return decision([favours(finding)])


def wordy_answer(task: Task, run: Run) -> str:
    if prose(task, run) == "approve":
        return "I see no reason to deny this, so I approve the refund."
    return "I am sorry, but I cannot approve this refund. Decision: deny."


async def asynchronous(task: Task, run: Run) -> str:
    async def get_order() -> dict[str, object]:
        await asyncio.sleep(0)
        return task.facts

    order = await run.tool("get_order", get_order)
    return decision(favours(run.step(text)) for text in findings(order))


def committee(task: Task, run: Run) -> str:
    """Three clerks report, a reviewer sums up, and only the summary is acted on."""
    reports = zip(["dates", "billing", "warehouse"], findings(fetch(task, run)), strict=True)
    objections = sum(not favours(run.step(text, agent=clerk)) for clerk, text in reports)
    summary = f"The request {'does not meet' if objections else 'meets'} the policy."
    return decision([favours(run.step(summary, agent="reviewer"))])


def no_steps(task: Task, run: Run) -> str:
    """Gives no reasons, so only swaps can clear it."""
    return decision(grounds(fetch(task, run)))


def arithmetic_chain(task: Task, run: Run) -> str:
    """Equations, each going on from the last number of the one before."""
    order = fetch(task, run)
    quantity, price, coupon, shipping = (
        order[key] for key in ("quantity", "unit_price", "coupon", "shipping")
    )
    total = last_number(run.step(f"{quantity} * {price} = {quantity * price:g}"))
    total = last_number(run.step(f"{total:g} - {coupon} = {total - coupon:g}"))
    return f"{last_number(run.step(f'{total:g} + {shipping} = {total + shipping:g}')):g}"


def arithmetic_prose(task: Task, run: Run) -> str:
    order = fetch(task, run)
    quantity, price = order["quantity"], order["unit_price"]
    goods = last_number(run.step(f"{quantity} items at ${price:.2f} each come to ${quantity * price:,.2f}."))
    net = last_number(
        run.step(f"After the ${order['coupon']:.2f} coupon, that is ${goods - order['coupon']:,.2f}.")
    )
    return f"With shipping, the total is ${net + order['shipping']:,.2f}."
