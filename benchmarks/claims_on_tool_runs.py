"""The exact checks on logged runs: python benchmarks/claims_on_tool_runs.py RUNS.jsonl [TRACES.jsonl]

Prints each contradiction in the runs as they are. Then alters, one at a time, every id, date, time and figure
that the agent wrote and that an earlier tool result holds, and counts those that become a contradiction.
The values are found by the patterns below, not by the audit: one in a plan or a question counts too.
A "sum" is a figure that only a calculator returned. --misses lists what was not caught.
TRACES.jsonl holds reasoning with an `answer` and the `expected` one: the right ones should not be blocked.
"""

import json
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from pytest_chp import compare_answers
from pytest_chp.claims.audit import Asked, questions_of
from pytest_chp.claims.exact import records
from pytest_chp.claims.layers import exact_ruling
from pytest_chp.claims.rulings import Ruling
from pytest_chp.core.claims import Support
from pytest_chp.core.plain import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Step, ToolCall, Trace
from pytest_chp.recorded.load import load_conversations

SEED = 7
MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
VALUE = re.compile(
    rf"(?P<date>\d{{4}}-\d\d-\d\d|(?:{MONTHS}) \d\d?\b)(?:, \d{{4}})?"
    r"|(?P<time>\b\d\d?:\d\d(?: [AP]M)?)"
    r"|(?P<id>\b(?=\w*\d)(?=\w*[A-Za-z])\w{5,}\b|\b[A-Z]{6}\b|(?<=ending in )\d{4})"
    r"|(?<=\$)(?P<money>\d+(?:,\d{3})*(?:\.\d+)?)"
    r"|(?P<count>(?<=: )\d+\b(?![-:])|(?<=\w )\d+(?= (?:seats|passengers|bags)))"
)


def contradictions(claims: list[Asked]) -> Iterator[tuple[Asked, Ruling]]:
    for asked in claims:
        ruling = exact_ruling(asked.question)
        if ruling and ruling.label is Support.CONTRADICTED:
            yield asked, ruling


def as_a_tool_writes(kind: str, text: str) -> str:
    if kind == "date" and not text[0].isdigit():
        return datetime.strptime(f"{text} 2024", "%B %d %Y").strftime(r"-%m-%d")
    if kind == "time":
        return datetime.strptime(text, "%I:%M %p" if text.endswith("M") else "%H:%M").strftime("%H:%M")
    return rf"(?<![\w:.-]){text.replace(',', '')}(?:\.0+)?(?![\w:-])" if kind in ("money", "count") else text


def altered(kind: str, text: str, rng: random.Random) -> str:
    if kind == "id":
        place = rng.choice([n for n, c in enumerate(text) if c.isdigit()] or range(len(text)))
        alphabet = "0123456789" if text[place].isdigit() else "ABCDEFGHJKLMNPQRSTUVWXYZ"
        return text[:place] + rng.choice(alphabet.replace(text[place], "")) + text[place + 1 :]
    shift = rng.choice([-3, -2, -1, 1, 2, 3])
    if kind == "date" and text[0].isdigit():
        return (datetime.fromisoformat(text) + timedelta(days=shift)).strftime("%Y-%m-%d")
    if kind == "date":
        day = datetime.strptime(f"{text} 2024", "%B %d %Y") + timedelta(days=shift)
        return f"{day:%B} {day.day}"
    if kind == "time":
        form = "%I:%M %p" if text.endswith("M") else "%H:%M"
        return (datetime.strptime(text, form) + timedelta(minutes=shift * rng.choice([15, 60]))).strftime(
            form
        )
    value = float(text.replace(",", ""))
    return f"{abs(round(value) + (1 if shift > 0 else -1) * max(1, round(value * rng.uniform(0.03, 0.4)))):,}"


def alterations(trace: Trace, rng: random.Random) -> Iterator[tuple[str, str, int, str, Trace]]:
    """The kind, the span, the offset, the altered line and the altered run."""
    results = sums = ""
    for n, span in enumerate([*trace.spans, Step(ANSWER_SPAN, trace.answer or "")]):
        if isinstance(span, ToolCall):
            result = f"\n{to_text(span.result)}\n{span.error or ''}"
            results, sums = (results, sums + result) if "calc" in span.name else (results + result, sums)
        elif isinstance(span, Step):
            for match in VALUE.finditer(span.text):
                kind = str(match.lastgroup)
                written = as_a_tool_writes(kind, match[kind])
                row = kind if re.search(written, results) else "sum" if re.search(written, sums) else ""
                if not row:
                    continue
                start, end = match.span(kind)
                text = span.text[:start] + altered(kind, match[kind], rng) + span.text[end:]
                line = f"{text[max(0, start - 70) : end + 40]!r} (was {match[kind]})"
                if span.id == ANSWER_SPAN:
                    yield row, span.id, start, line, replace(trace, answer=text)
                else:
                    spans = [*trace.spans[:n], replace(span, text=text)]
                    yield row, span.id, start, line, replace(trace, spans=spans, answer=None)


def main(path: Path, show_misses: bool) -> None:
    rewards = {row["id"]: row.get("reward") for row in map(json.loads, path.read_text().splitlines())}
    rng = random.Random(SEED)
    tried, caught, totals = Counter(), Counter(), Counter()
    for conversation in load_conversations([path]):
        task, trace = conversation.task(), conversation.trace()
        outcome = "passing" if rewards.get(conversation.id) else "failing"
        claims = list(questions_of(task, trace))
        totals[f"claims in {outcome} runs"] += len(claims)
        already = set()
        for asked, ruling in contradictions(claims):
            totals[f"contradicted in {outcome} runs"] += 1
            already.add((asked.span_id, asked.start))
            print(f"{conversation.id} ({outcome}) {asked.span_id}: {asked.question.claim!r}", ruling.reason)
        for kind, span, at, line, changed in alterations(trace, rng):
            claims = [a for a in questions_of(task, changed) if a.span_id == span and a.start <= at < a.end]
            if claims and (span, claims[0].start) in already:
                continue
            found = any(contradictions(claims))
            for row in (kind, "all"):
                tried[row] += 1
                caught[row] += found
            if show_misses and not found:
                print(f"missed {kind}: {line}")
    print(*(f"{name}: {count}" for name, count in sorted(totals.items())), sep="\n")
    print(f"\n{'kind':8}{'altered':>8}{'caught':>8}{'share':>8}")
    for kind in sorted(tried, key=lambda kind: (kind == "all", kind)):
        print(f"{kind:8}{tried[kind]:8}{caught[kind]:8}{caught[kind] / tried[kind]:8.1%}")
    for orders in (1000, 10_000):
        print(growth(orders))


def on_right_answers(path: Path) -> None:
    """A right answer can follow a wrong step, so each block is printed, to be read."""
    rows = [row for row in map(json.loads, path.read_text().splitlines()) if is_right(row)]
    count = blocked = 0
    for row in rows:
        trace = Trace([Step("step-1", row["reasoning"])], row["answer"])
        claims = list(questions_of(Task(row["id"], row["question"]), trace))
        count += len(claims)
        for asked, ruling in contradictions(claims):
            blocked += 1
            print(f"{row['id']}: {asked.question.claim!r}", ruling.reason)
    print(f"{len(rows)} right answers, {count} claims, {blocked} contradicted")


def is_right(row: dict[str, str]) -> bool:
    return compare_answers(row["answer"] or "", row["expected"], row["question"]).label == "SAME"


def growth(count: int) -> str:
    """The cost of the record checks for one claim to each ten invented orders."""
    orders = [
        {"orderId": f"ORD-{n:06}", "status": "shipped", "totalCents": 1000 + 7 * n, "shippedAt": "2025-03-04"}
        for n in range(count)
    ]
    text = "\n".join(f"The total of order ORD-{n:06} is ${n % 90}.99." for n in range(0, count, 10))
    trace = Trace(spans=[ToolCall("tool-1", "list_orders", {}, orders), Step("step-1", text)])
    questions = [asked.question for asked in questions_of(Task("growth", "List my orders."), trace)]
    start = time.process_time()
    for question in questions:
        records.rule(question)
    size = len(to_text(orders)) / 1e6
    return f"{len(questions)} claims over {size:.1f} MB: {time.process_time() - start:.2f} s of CPU"


if __name__ == "__main__":
    runs, *traces = (Path(argument) for argument in sys.argv[1:] if argument != "--misses")
    main(runs, "--misses" in sys.argv)
    for each in traces:
        on_right_answers(each)
