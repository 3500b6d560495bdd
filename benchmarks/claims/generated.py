"""Rows made from templates, in the shape of an agent's work: restated policies, facts and JSON records.

The labels follow from the templates. No person checked them, and they are reported apart.
"""

import json
import random

from benchmarks.claims.rows import GENERATED, Row

# The evidence; claims that it supports; claims that it contradicts; claims that it leaves open.
_CASES = [
    (
        "Items may be returned within {n} days of delivery.",
        "Items can be returned within {n} days.|The return window is {n} days from delivery."
        "|The policy allows returns for {n} days after delivery.",
        "Items may be returned within {m} days of delivery.|The return window is {m} days.",
        "Returned items are inspected by a technician.|A restocking fee of ${m} applies to returns.",
    ),
    (
        "Gift cards are not refundable.",
        "Gift cards cannot be refunded.|Under the policy, gift cards are non-refundable.",
        "Gift cards are refundable.|Gift cards can be refunded.",
        "Gift cards expire after {n} months.|Gift cards are sold in every store.|Gift cards are taxable.",
    ),
    (
        "{who} joined the {city} office in {year} and leads a team of {n} engineers.",
        "{who} leads {n} engineers.|{who} has worked in the {city} office since {year}.",
        "{who} leads a team of {m} engineers.|{who} joined the {town} office in {year}.",
        "{who} holds a doctorate in physics.|{who} was promoted for excellent results."
        "|{who} leads a team of lawyers.",
    ),
    (
        "Expenses above ${n} require a manager's approval.",
        "A manager must approve expenses over ${n}.|Expenses of more than ${n} need approval from a manager.",
        "Expenses above ${n} do not require a manager's approval.",
        "The manager is on holiday until Monday.|Expenses are reimbursed through payroll.",
    ),
    (
        "The backup job failed on Tuesday because the disk was full.",
        "The backup failed because of a full disk.|The disk was full.|On Tuesday the backup job failed.",
        "The backup job failed on Friday.|The disk was not full.",
        "The backup job runs on {n} servers.|A technician replaced the disk.",
    ),
    (
        "Revenue in {city} rose by {n}% in {year}, while costs were flat.",
        "{city} revenue increased {n}% in {year}.|Costs stayed flat.|Revenue rose by {n} percent.",
        "Revenue in {city} fell by {n}% in {year}.|Revenue in {city} rose by {m}% in {year}.",
        "Revenue rose thanks to a new advertising campaign.|{city} is the most profitable market.",
    ),
    (
        "Applicants with a score of at least {n} are eligible for the loan.",
        "The loan requires a score of at least {n}.|An applicant is eligible with a score of {n} or more.",
        "Applicants with a score of at least {n} are not eligible for the loan.",
        "The loan carries an interest rate of {m}%.|Applicants must show two payslips.",
    ),
    (
        "The patient has no known allergies and takes {n} mg of the drug daily.",
        "The patient takes {n} mg daily.|The patient does not have any known allergies.",
        "The patient has known allergies.|The patient takes {m} mg of the drug daily.",
        "The patient has a history of asthma.|The drug causes drowsiness.|The patient takes vitamins daily.",
    ),
    (
        {"order_id": "A{year}", "status": "delivered", "total": "{n}", "customer": "{who}", "city": "{city}"},
        "Order A{year} was delivered.|The order total is ${n}.|The order belongs to {who}."
        "|Your order has been delivered to {city}.|The status of the order is delivered.",
        "The status of order A{year} is pending.|The order total is {m}.",
        "The order was paid by credit card.|The order includes a free warranty."
        "|The customer is Jonas {surname}.",
    ),
    (
        {"account": "{who}", "verified": False, "balance": "{n}", "plan": "premium", "open_tickets": "{m}"},
        "The account is not verified.|The account has a balance of {n}.|{who} is on the premium plan."
        "|There are {m} open tickets.",
        "The account is verified.",
        "The account was flagged for fraud.|{who} asked for a discount last week."
        "|The account belongs to Jonas {surname}.",
    ),
    (
        {
            "flight": "XY{year}",
            "origin": "{city}",
            "destination": "{town}",
            "seatsLeft": "{n}",
            "insured": True,
        },
        "Flight XY{year} goes from {city} to {town}.|The flight has {n} seats left.|The flight is insured.",
        "The flight is not insured.|The flight has {m} seats left.",
        "The flight serves a hot meal.|The flight was delayed by a storm.",
    ),
    (
        "days_since_purchase: {n}\nitem_condition: unopened\nmembership: gold",
        "It has been {n} days since the purchase.|The item is unopened.|The customer is a gold member."
        "|The item was purchased {n} days ago.",
        "The item is opened.|The membership is silver.",
        "The item was a birthday present.|The purchase was made online with a coupon.",
    ),
]
_PEOPLE = ["Ada Okafor", "Bruno Keller", "Mei Tanaka", "Ravi Menon", "Sofia Duarte"]
_CITIES = ["Lisbon", "Denver", "Osaka", "Nairobi", "Leeds", "Perth"]
_OPENINGS = ["", "", "So ", "According to the records, ", "I can see that ", "Based on this information, "]


def generated_rows(rounds: int = 3) -> list[Row]:
    chance = random.Random(7)
    rows: list[Row] = []
    for number, (evidence, *claims) in enumerate(_CASES * rounds):
        (n, m), (city, town) = chance.sample(range(5, 95), 2), chance.sample(_CITIES, 2)
        values = {"n": n, "m": m, "city": city, "town": town, "who": chance.choice(_PEOPLE)}
        values |= {"year": chance.randrange(1990, 2024), "surname": values["who"].split()[1]}
        others = [case[0] for case in _CASES if case[0] is not evidence and isinstance(case[0], str)]
        distractors = [_filled(text, values | {"n": 99}) for text in chance.sample(others, number % 3)]
        texts = [_filled(evidence, values), *distractors]
        for label, written in zip(("SUPPORTED", "CONTRADICTED", "UNSUPPORTED"), claims, strict=True):
            for template in written.split("|"):
                opening = chance.choice(_OPENINGS)
                claim = opening + (template[0].lower() + template[1:] if opening else template).format(
                    **values
                )
                group = f"template {number % len(_CASES)}"
                rows.append(Row(f"{GENERATED}-{len(rows)}", GENERATED, texts, claim, label, group))
    return rows


def _filled(evidence: str | dict, values: dict) -> str:
    if isinstance(evidence, str):
        return evidence.format(**values)
    return json.dumps({key: v.format(**values) if isinstance(v, str) else v for key, v in evidence.items()})
