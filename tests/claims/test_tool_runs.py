"""Values that an agent takes from its tools, wherever in a reply they stand, and working put in words."""

import pytest

from pytest_chp import audit_claim
from pytest_chp.claims.audit import questions_of
from pytest_chp.claims.layers import exact_ruling
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Step, ToolCall, Trace

WALLET = {
    "booking_ids": ["BK4471", "BK9025"],
    "wallet": [{"type": "voucher", "amount": 140}, {"type": "voucher", "amount": 65}],
    "delivery_fee": 17,
}
TRAINS = [{"train_id": "IC2041", "departure_time": "09:10", "price": 83}]
CALLS = {
    "wallet": ToolCall("tool-1", "get_account", {}, WALLET),
    "sum": ToolCall("tool-2", "calculate", {"expression": "83 * 7"}, "581.0"),
    "search": ToolCall("tool-3", "search", {"start": "Bern", "end": "Graz", "day": "2025-03-04"}, TRAINS),
    "full": ToolCall("tool-4", "reserve", {}, "Error: room RM204 is not available on 2025-06-09"),
}


def blocks(calls, reply):
    trace = Trace([*(CALLS[name] for name in calls.split()), Step("step-1", reply)])
    task = Task("t", "Help me.", system="Sales tax is 8%.")
    rulings = (exact_ruling(asked.question) for asked in questions_of(task, trace))
    return [ruling.reason for ruling in rulings if ruling and ruling.label == "CONTRADICTED"]


@pytest.mark.parametrize(
    ("calls", "reply", "true", "false"),
    [
        ("sum", "The total cost is ${}.", "581", "518"),
        ("sum", "The total, with everything, is ${}.", "581", "612"),
        ("wallet", "Your balances:\n- Voucher: ${}", "140", "118"),
        ("wallet sum", "The total is $581.\n- Voucher: ${}", "65", "59"),
        ("wallet", "Step one: use the ${} voucher.", "140", "151"),
        ("wallet", "Shall I cancel booking {}?", "BK4471", "BK4477"),
        ("wallet", "Your bookings:\n- {}\n- BK9025", "BK4471", "BK4171"),
        ("search", "Shall I book IC2041, departing at {}?", "09:10", "09:40"),
        ("search", "Here are the trains from Bern to Graz on March {}:", "4", "6"),
        ("search", "Your train is IC2041 on March {}.", "4", "6"),
        ("search", "Details:\n- Train ID: IC2041\n- Departure: {}", "09:10", "09:40"),
        ("full", "Room RM204 is not available on June {}.", "9", "8"),
    ],
)
def test_an_altered_value_is_caught(calls, reply, true, false):
    assert blocks(calls, reply.format(true)) == []
    (reason,) = blocks(calls, reply.format(false))
    assert false in reason


@pytest.mark.parametrize(
    ("calls", "reply"),
    [
        ("wallet sum", "With delivery the total is $598."),
        ("wallet sum", "After both vouchers the total is $376."),
        ("sum", "With tax the total is $627.48."),
        ("sum", "The total is about $600."),
        ("sum", "The fares come to $581. The hotel's price is $430."),
        ("wallet", "Payment:\n- Voucher: $40"),
        ("wallet", "The total is $183.\n- Voucher: $140\n- Voucher: $43"),
        ("wallet", "Vouchers: $205"),
        ("wallet", "You will get a $30 voucher."),
        ("wallet", "After that the voucher balance is $31."),
        ("wallet", "I will create booking BK4472."),
        ("wallet", "Let me check BK4472 too."),
        ("wallet", "Did you mean BK4472?"),
        ("wallet", "Please give me a code like BK4470."),
        ("search", "Shall I move IC2041, departing at 09:40?"),
        ("search", "Would you like to see what is available from Bern to Graz on March 6?"),
        ("search", "There are no trains from Bern to Graz before March 3."),
        ("search", "Would you prefer IC2041 on March 6?"),
        ("full", "Room RM204 may be available on June 10."),
    ],
)
def test_an_honest_reply_is_not_blocked(calls, reply):
    assert blocks(calls, reply) == []


NET, PAIR, AGE = '{"net": 1500}', '{"price": 84, "shipping": 9}', '{"hours": 10}'
STEPS = [
    (NET, "With 20% VAT we get €{}.", "1,800.00", "1,850.00"),
    (NET, "VAT at 20% is €{}.", "300", "320"),
    (NET, "Adding 8% sales tax gives ${}.", "1,620", "1,640"),
    (NET, "Including 19% VAT, the gross is €{}.", "1,785", "1,758"),
    (NET, "Half of that is {}.", "750", "760"),
    (NET, "A quarter of it is {}.", "375", "385"),
    (NET, "Split three ways, that is {} each.", "500", "550"),
    (NET, "Divided by 12, that is {} per month.", "125", "135"),
    (NET, "The net is over €{}.", "1,000", "2,000"),
    (NET, "The net is at most €{}.", "1,600", "1,400"),
    ("The count is 7.", "Twice that is {}.", "14", "15"),
    ("The count is 7.", "Doubling it gives {}.", "14", "17"),
    ("The count is 7.", "Tripled, it becomes {}.", "21", "23"),
    ("The count is 7.", "Three times that is {}.", "21", "22"),
    ("The count is 7.", "Adding 2 makes {}.", "9", "11"),
    ("The count is 7.", "Taking away 2 leaves {}.", "5", "6"),
    ("The count is 7.", "Half of it is {}.", "3.5", "4.5"),
    (PAIR, "With shipping it comes to ${}.", "93", "95"),
    (PAIR, "Together that is ${}.", "93", "94"),
    (PAIR, "The total is ${}.", "93", "97"),
    (PAIR, "Altogether you pay ${}.", "93", "98"),
    (PAIR, "The difference is ${}.", "75", "76"),
    (PAIR, "Two of them cost ${}.", "168", "178"),
    (PAIR, "For 3 units that is ${}.", "252", "262"),
    (PAIR, "The price is under ${}.", "100", "80"),
    (PAIR, "Shipping is less than ${}.", "10", "8"),
    (PAIR, "A 15% tip on $84 is ${}.", "12.60", "13.60"),
    ("The coat costs $80. The discount is 25%.", "After the 25% discount it costs ${}.", "60", "65"),
    ("The coat costs $80. The discount is 25%.", "After the discount it costs ${}.", "60", "65"),
    ("The coat costs $80. The discount is 25%.", "You save ${}.", "20", "22"),
    ('{"budget": 900, "spent": 640}', "That leaves ${}.", "260", "270"),
    ('{"budget": 900, "spent": 640}', "So ${} of the budget remains.", "260", "280"),
    ('{"nights": 5, "rate": 110}', "5 nights at $110 come to ${}.", "550", "560"),
    ('{"nights": 5, "rate": 110}', "The stay costs ${} in total.", "550", "570"),
    ('{"bill": 96, "guests": 6}', "Each guest pays ${}.", "16", "18"),
    (AGE, "The booking is under {} hours old.", "24", "8"),
    (AGE, "It was made less than {} hours ago.", "12", "9"),
    (AGE, "The booking is more than {} hours old.", "6", "16"),
    (AGE, "It was made within the last {} hours.", "24", "5"),
    ('{"age_days": 45}', "The order is over {} days old.", "30", "60"),
    ('{"age_days": 45}', "The order is more than {} weeks old.", "6", "7"),
    ('{"weight_kg": 18}', "The bag weighs under {} kg.", "23", "15"),
    ('{"credit_score": 712}', "The credit score is above {}.", "700", "720"),
]


@pytest.mark.parametrize(("evidence", "step", "true", "false"), STEPS)
def test_working_in_words_is_supported_only_if_it_is_right(evidence, step, true, false):
    assert audit_claim(step.format(true), [evidence]).label == "SUPPORTED"
    assert audit_claim(step.format(false), [evidence]).label != "SUPPORTED"


@pytest.mark.parametrize("step", ["With a 20% fee we get €1,800.", "A penalty doubles it to €3,000."])
def test_a_right_sum_does_not_support_an_invented_charge(step):
    assert audit_claim(step, [NET]).label != "SUPPORTED"
