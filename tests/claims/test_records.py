"""The exact checks on invented records: each false claim is caught, and its honest twin is not."""

import json

import pytest

from pytest_chp.claims.exact.records import rule
from pytest_chp.claims.rulings import Question, Source
from pytest_chp.claims.sources import source_of
from pytest_chp.core.claims import Support

ORDERS = [
    {
        "orderId": "ORD-48213",
        "status": "shipped",
        "createdAt": "2025-03-04T09:15:00",
        "shippedAt": "2025-03-07T16:40:00",
        "isRefundable": False,
        "trackingNumber": "ZX90017733",
        "currency": "USD",
        "items": [
            {"name": "Desk Lamp", "quantity": 2, "unitPriceCents": 2450, "weightKg": 1.2},
            {"name": "Oak Shelf", "quantity": 3, "unitPriceCents": 8900, "weightKg": 7.5},
        ],
        "totals": {"taxCents": 2528, "shippingCents": 1195, "totalCents": 35323},
    },
    {
        "orderId": "ORD-51877",
        "status": "delivered",
        "createdAt": "2025-01-20T11:00:00",
        "isRefundable": True,
        "trackingNumber": "ZX90054120",
        "totals": {"taxCents": 410, "shippingCents": 0, "totalCents": 6137},
    },
]
EVIDENCE = {
    "orders": json.dumps(ORDERS),
    "invoice": "Found it: "
    + repr(
        {
            "invoice_id": 20931,
            "amount_due": 1234.56,
            "currency": "EUR",
            "paid": False,
            "due_date": "2025-06-30",
        }
    ),
    "tickets": "ticket: TK-301\npriority: high\nstatus: open\nreplies: 4\n\n"
    "ticket: TK-302\npriority: low\nstatus: closed\nreplies: 11",
    "metrics": "host=web-01 error_rate=0.0312 latency_ms=1840\nhost=web-02 error_rate=0.004 latency_ms=95",
    "weather": "| City | Temp (C) | Humidity |\n|---|---|---|\n| Oslo | -4 | 81% |\n| Lima | 22.4 | 64% |",
    "stock": "sku,price,stock\nAB-100,19.99,42\nAB-200,7.25,130",
    "meeting": '{"id": "EV-7741", "startTime": "2025-09-02T14:30:00Z", "endTime": "2025-09-02T15:45:00Z"}',
}


def ruling_on(claim, *evidence, lead_up=""):
    sources = [
        text if isinstance(text, Source) else source_of(f"tool-{n}", EVIDENCE.get(text, text), "look_up")
        for n, text in enumerate(evidence, 1)
    ]
    return rule(Question(claim, [], sources, lead_up=lead_up))


def is_contradicted(claim, *evidence, lead_up=""):
    ruling = ruling_on(claim, *evidence, lead_up=lead_up)
    return ruling is not None and ruling.label is Support.CONTRADICTED


@pytest.mark.parametrize(
    ("evidence", "claim", "true", "false"),
    [
        ("orders", "The total for order ORD-48213 is {}.", "$353.23", "$335.23"),
        ("orders", "The total for order ORD-48213 is {}.", "$353", "$61.37"),
        ("orders", "The tax on ORD-48213 is {}.", "$25.28", "$11.95"),
        ("orders", "The Desk Lamp costs {}.", "$24.50", "$26.50"),
        ("orders", "The Oak Shelf weighs {}.", "16.5 lbs", "7.5 lbs"),
        ("orders", "Order ORD-48213 shipped on {}.", "7 March 2025", "March 4th"),
        ("orders", "Order ORD-48213 was placed on {}.", "03/04/2025", "January 20, 2025"),
        ("orders", "Order ORD-48213 was placed on {}.", "March 4, 2025", "March 4, 2024"),
        ("orders", "Order ORD-48213 shipped at {}.", "4:40 pm", "4:40 am"),
        ("orders", "Your order {} is on its way.", "ORD-48213", "ORD-48231"),
        ("orders", "The tracking number for ORD-48213 is {}.", "ZX90017733", "ZX90054120"),
        ("orders", "Order ORD-48213 {} refundable.", "isn't", "is"),
        ("orders", "Order ORD-51877 is {}.", "refundable", "non-refundable"),
        ("orders", "Order ORD-48213 has been {}.", "shipped", "delivered"),
        ("orders", "Order ORD-48213 contains {} items.", "two", "four"),
        ("orders", "Order ORD-48213 contains {} items.", "5", "3"),
        ("orders", "ORD-48213 totals {} and ORD-51877 totals $61.37.", "$353.23", "$61.37"),
        ("invoice", "The amount due on invoice 20931 is {}.", "€1,234.56", "€1,324.56"),
        ("invoice", "The amount due on invoice 20931 is {}.", "1.234,56 €", "$1,234.56"),
        ("invoice", "The amount due is {}.", "€1,200", "€1,432.56"),
        ("invoice", "Invoice {} is due on June 30.", "#20931", "#20937"),
        ("invoice", "The invoice is due on {}.", "June 30", "June 13"),
        ("invoice", "The invoice is {}.", "unpaid", "paid"),
        ("tickets", "Ticket TK-301 is {}.", "still open", "closed"),
        ("tickets", "TK-302 has {} priority.", "low", "high"),
        ("tickets", "TK-301 has {} replies.", "4", "11"),
        ("metrics", "The error rate on web-01 is {}.", "3.1%", "0.4%"),
        ("metrics", "Latency on web-01 is {}.", "1.8 seconds", "1480 ms"),
        ("weather", "The temperature in Lima is {}.", "72°F", "27°C"),
        ("weather", "The temperature in Oslo is {}.", "-4°C", "-9°C"),
        ("weather", "The temperature in Oslo is {}.", "minus 4°C", "4°C"),
        ('{"order_id": "A1001", "age_days": 45}', "The order is {} old.", "45 days", "54 days"),
        ("weather", "Humidity in Oslo is {}.", "81%", "64%"),
        ("stock", "AB-100 costs {}.", "$19.99", "$7.25"),
        ("stock", "We have {} of AB-200 in stock.", "130 units", "103 units"),
        ("meeting", "EV-7741 starts at {}.", "2:30 PM UTC", "3:45 PM UTC"),
    ],
)
def test_a_wrong_value_is_contradicted_and_the_right_one_is_not(evidence, claim, true, false):
    assert not is_contradicted(claim.format(true), evidence)
    assert is_contradicted(claim.format(false), evidence)


@pytest.mark.parametrize(
    ("evidence", "claim"),
    [
        ("orders", "The Desk Lamp costs $49.00."),
        ("orders", "Orders ORD-48213 and ORD-51877 total $414.60."),
        ("orders", "The total for ORD-48213 before tax is $327.95."),
        ("orders", "After the discount, the total for ORD-48213 is $300."),
        ("orders", "The total for ORD-48213 is over $300."),
        ("orders", "The total for ORD-48213 is not $300."),
        ("orders", "If the total for ORD-48213 is $500, shipping is free."),
        ("orders", "The restocking fee for ORD-48213 is $15."),
        ("orders", "Order ORD-48213 can be returned until April 6."),
        ("orders", "Order ORD-48213 will arrive on March 12."),
        ("orders", "Order ORD-48213 was placed on March 4 and should be delivered on March 11."),
        ("orders", "Order ORD-51877 has been shipped."),
        ("orders", "Order ORD-48213 has not been delivered."),
        ("orders", "Order ORD-51877 was delivered, and the refund is pending."),
        ("orders", "Order ORD-48213 has 1 item that is fragile."),
        ("orders", "I could not find order ORD-48219."),
        ("orders", "An order id looks like ORD-48210."),
        ("orders", "The export is in ISO8601 and signed with SHA256."),
        ("invoice", "The amount due on invoice 20931 is $1,340."),
        ("invoice", "The invoice is due by July 1."),
        ("invoice", "The invoice must be paid."),
        ("metrics", "Latency on web-01 rose by 300 ms."),
        ("metrics", "The latency target for web-01 is 200 ms."),
        ("metrics", "The average latency is 967.5 ms."),
        ("weather", "The temperature in Oslo feels like -9°C."),
        ("weather", "The temperature in Bergen is 3°C."),
        ("weather", "In Bergen, the temperature is 3°C."),
        ("orders", "The billing date of ORD-48213 is April 15."),
        ("orders", "Order ORD-48213 on March 19 is not available."),
        ("tickets", "Yesterday, TK-301 had 2 replies."),
        ('{"debt": 21000, "income": 52000}', "Debt to income is 0.4."),
        ('{"creditScore": 640}', "Credit score: 640/850"),
        ('{"creditScore": 640}', "The minimum credit score is 650."),
        ('{"order_id": "A1001", "final_sale": false}', "Orders are final sale."),
        ('{"gift_card_17": {"source": "gift_card", "amount": 128}}', "Credit card: $247"),
        ("stock", "3 of AB-100 cost $59.97."),
        ("meeting", "EV-7741 starts at 10:30 AM EDT."),
        ("meeting", "EV-7741 starts at 4:30 PM Berlin time."),
    ],
)
def test_what_may_be_true_is_not_contradicted(evidence, claim):
    assert not is_contradicted(claim, evidence)


def test_a_contradiction_cites_the_field_and_names_both_values():
    ruling = ruling_on("The amount due on invoice 20931 is €1,324.56.", "invoice")
    (passage,) = ruling.passages
    assert passage.source.text[passage.start : passage.end] == "1234.56"
    assert "€1,324.56" in ruling.reason
    assert "amount_due for 20931 as 1234.56" in ruling.reason


def test_support_needs_every_word_to_be_accounted_for():
    assert ruling_on("The tax on ORD-48213 is $25.28.", "orders").label is Support.SUPPORTED
    assert ruling_on("The tax on ORD-48213 is $25.28, which was waived.", "orders") is None
    assert ruling_on("Order ORD-48213 was stolen.", "orders") is None
    assert ruling_on("Order ORD-48213 has a tracking number and no items.", "orders") is None


def test_a_list_item_belongs_to_its_heading():
    lead_up = "1. **Order ORD-48213**\n   - Tax: $25.28\n2. **Order ORD-51877**\n   - "
    assert ruling_on("Tax: $4.10", "orders", lead_up=lead_up).label is Support.SUPPORTED
    assert is_contradicted("Tax: $25.28", "orders", lead_up=lead_up)
    assert not is_contradicted("Tax: $25.28", "orders", lead_up="- Order: ORD-51877\n\n- ")


def test_a_later_result_supersedes_an_earlier_one_which_stays_true_of_the_past():
    states = [
        '{"account_id": "AC-9001", "balance": 80, "status": "active"}',
        '{"account_id": "AC-9001", "balance": 35, "status": "suspended"}',
    ]
    assert is_contradicted("The balance of AC-9001 is now $80.", *states)
    assert is_contradicted("Account AC-9001 is active.", *states)
    assert not is_contradicted("The balance of AC-9001 was $80.", *states)
    assert not is_contradicted("Account AC-9001 was active.", *states)


def test_a_balance_may_be_what_is_left_after_a_sum_just_given():
    card = '{"id": "GC-5521", "balance": 500}'
    assert is_contradicted("The balance of GC-5521 is $171.", card)
    assert not is_contradicted("The balance of GC-5521 is $171.", card, lead_up="The trip comes to $329. ")


def test_a_later_action_may_have_changed_the_record():
    done = Source("tool-2", "OK", tool="cancel_order")
    assert is_contradicted("Order ORD-48213 is cancelled.", "orders")
    assert not is_contradicted("Order ORD-48213 is cancelled.", "orders", done)


def test_the_users_own_values_are_not_contradicted_and_contradict_nothing():
    user = source_of("input", 'I paid $340 for ORD-48214: {"id": "ZZ-1000", "price": 5}', by_user=True)
    assert not is_contradicted("The total for ORD-48213 is $340.", user, "orders")
    assert not is_contradicted("Your order is ORD-48214.", user, "orders")
    assert not is_contradicted("The price of ZZ-1000 is $77.", user, "orders")


def test_a_shared_memo_holds_no_evidence_from_later_in_the_run():
    memo, first = {}, source_of("tool-1", EVIDENCE["orders"])
    second = source_of("tool-2", '{"orderId": "ORD-48214"}')
    claim = "Your order is ORD-48214."
    assert rule(Question(claim, [], [first, second], memo=memo)).label is Support.SUPPORTED
    assert rule(Question(claim, [], [first], memo=memo)).label is Support.CONTRADICTED


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{'a': ", '{"price": NaN}', '{"price": 1e99, "date": "0000-01-01"}', "[" * 5000, "a=1 a=2 b="],
)
def test_misshapen_evidence_gets_no_ruling(text):
    assert ruling_on("The zebra ZB-100 was sold for $5 on May 3, 0000 at 9:00.", text) is None


@pytest.mark.parametrize(
    ("lead_up", "is_blocked"),
    [
        ("What would change if sales fell?\nWhere do we stand?\n", True),
        ("What would change if sales fell?\n", False),
        ("What if sales fell? Where do we stand? ", False),
        ("If sales fell, who suffers? Where do we stand? ", False),
    ],
)
def test_a_question_that_was_left_behind_sets_up_no_case(lead_up, is_blocked):
    assert is_contradicted("The runway is 9 months.", '{"runway": 15}', lead_up=lead_up) == is_blocked
