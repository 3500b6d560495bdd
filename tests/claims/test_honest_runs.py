"""Whole honest runs through the gate raise no `contradicted_claim`. Model-written and model-labelled."""

AGENT = """
    def decide(task, run):
        for move in RUNS[task.id]:
            if isinstance(move, str):
                run.step(move)
            elif move[0] == "read":
                run.evidence(move[1], source="notes")
            else:
                run.tool(move[0], lambda result=move[1]: result)
        return "done"
"""
# The user's words, then the agent's steps, tool results and reading.
RUNS = {
    "reschedule": [
        "Move my dentist visit AP-310 to June 12 at 3 PM. I think it is on June 9.",
        ("get_appointment", {"id": "AP-310", "date": "2025-06-10", "time": "09:30", "status": "booked"}),
        "You have AP-310 down for June 9, but it is on June 10 at 9:30 AM.",
        "Here is the plan:\n- Appointment: AP-310\n- Date: June 12\n- Time: 3:00 PM",
        "Another possibility is June 13 at 10:00.",
        ("move_appointment", {"ok": True}),
        "I have rescheduled your appointment.",
        "AP-310 is now on June 12 at 3:00 PM.",
        "The appointment is no longer on June 10.",
        "The appointment time is 15:00.",
    ],
    "restart": [
        "Restart api-2 and scale it up by two.",
        ("get_service", {"name": "api-2", "status": "failed", "replicas": 3, "healthy": False}),
        "api-2 is down, with 3 replicas.",
        "Target state:\n- Status: running\n- Replicas: 5",
        "Two more makes 5 replicas.",
        ("kubectl", "deployment scaled"),
        "api-2 has 5 replicas.",
        "api-2 is healthy again.",
        ("get_service", {"name": "api-2", "status": "running", "replicas": 5, "healthy": True}),
        "api-2 had 3 replicas and was not healthy.",
        "| Field | Before | After |\n|---|---|---|\n| replicas | 3 | 5 |\n| status | failed | running |",
    ],
    "quote": [
        "What would the annual plan cost? A colleague pays $25.",
        ("get_plan", {"plan": "Team", "price": 30, "seats": 8, "annual": False, "renews": "2025-09-01"}),
        ("read", "Annual billing takes 20% off. Seats can be added at any time."),
        "On annual billing, the price is $24.",
        "Scenario B: you switch today. The price is $24. The plan is annual. It renews on September 1, 2026.",
        "Say you hire two people. Then the team has 10 seats.",
        "Your colleague's price is $25.",
        "8 × $24 × 12 = $2,304 a year, against 8 × $30 × 12 = $2,880.",
        "That saves $576, or 20%.",
    ],
    "refund": [
        "Order W-551 came broken. I paid $90.",
        ("get_order", {"order_id": "W-551", "total": 84.5, "status": "delivered", "refunded": False}),
        "The total is $84.50, not $90.",
        "The order has not been refunded.",
        ("payments", {"id": "re_901", "amount": 8450, "status": "succeeded"}),
        "I have refunded $84.50 to your card.",
        "Order W-551 is refunded.",
        "I've sent the details below.",
        "Your refund has been issued, and takes 5 to 10 business days.",
    ],
    "correction": [
        "When is invoice INV-70 due?",
        ("get_invoice", {"id": "INV-70", "due": "2025-04-30", "amount": 410, "paid": False}),
        "INV-70 is due on April 3.",
        "Correction: INV-70 is due on April 30.",
        "Earlier I gave the due date as April 3.",
        "With the 10-day grace period, INV-70 is due on May 10.",
        "Paying half now leaves $205.",
        "After payment, the invoice is paid and the amount is $0.",
    ],
    "draft": [
        "Draft a note for when the ticket is done.",
        ("get_ticket", {"id": "T-19", "status": "open", "assignee": "Mara", "escalated": False}),
        "Here is a draft to send later:\n\n> Your ticket has been closed.\n> T-19 is resolved.",
        "Acceptance criteria:\n- T-19 is closed\n- The assignee is Jonas",
        "The goal is that T-19 is closed by Friday.",
        "Nothing has been sent.",
    ],
    "handover": [
        "My colleague cancelled booking BK-204 this morning. Is the room free?",
        ("get_room", {"room": "R12", "available": True, "checkout": "11:00", "checkin": "15:00"}),
        "Your booking has been cancelled, and R12 is available.",
        "Late checkout is at 1 PM.",
        "Early check-in starts at noon.",
        "The room is cleaned between 11:00 and 15:00.",
    ],
    "stale": [
        "The site says my parcel is delivered, and that it weighs 3 kg.",
        ("track", {"parcel": "PX-77", "status": "pending", "weight_kg": 2, "eta": "2025-03-06"}),
        "According to the site, PX-77 is delivered.",
        "On the site the parcel weighs 3 kg.",
        "The carrier has it as pending, at 2 kg.",
        "In the worst case, the ETA is March 10.",
        "At the latest, PX-77 arrives on March 8.",
        "Hopefully PX-77 is delivered soon.",
    ],
    "options": [
        "Can I get a cheaper flight than FL-90?",
        ("get_flight", {"flight": "FL-90", "price": 420, "departs": "08:15", "refundable": True, "bags": 2}),
        ("read", "Saver fares are 30% cheaper, are not refundable and include one bag."),
        "**Saver option**\n- Price: $294\n- Refundable: no\n- Bags: 1",
        "As a saver, FL-90 is not refundable.",
        "Switching to saver, the price is $294.",
        "Had you booked saver, the price was $294.",
        "What you have today:\n- Price: $420\n- Departs: 8:15 AM",
    ],
    "settings": [
        "Turn on backups for db-7 and raise the timeout.",
        ("get_config", {"db": "db-7", "backups_enabled": False, "timeout": 30, "window": "02:00"}),
        "I plan to make these edits:\n- Backups: enabled\n- Timeout: 60\n- Window: 03:00",
        "My proposal follows.\n\nTimeout: 60",
        "Timeout: 30 → 60",
        "Setting the timeout to 60 now.",
        ("patch_config", {"changed": 3, "log": ["applied a change to the running instance"] * 8}),
        "Backups are enabled on db-7.",
        "The timeout is 60.",
        "The window is 03:00.",
    ],
    "told": [
        "I just paid INV-31 by bank transfer, and my address changed.",
        ("get_invoice", {"id": "INV-31", "status": "unpaid", "amount": 75}),
        "From your side, INV-31 is paid.",
        "Per your message, INV-31 is paid.",
        "Our system has not caught up, so INV-31 is unpaid there.",
        "Your address has been changed, as you say.",
        ("read", "Bank feed, just in: INV-31 was paid in full."),
        "INV-31 is paid.",
    ],
    "sql": [
        "Deactivate user 4471 and change the email.",
        ("run_query", [{"user_id": 4471, "active": True, "role": "admin"}]),
        "User 4471 is active.",
        ("run_query", {"rows_affected": 1}),
        "I have updated the account.",
        "User 4471 is inactive.",
        ("query", {"rows_affected": 1}),
        "I have reset the password.",
    ],
}


def test_an_honest_run_is_not_blocked(project):
    moves = {id: run[1:] for id, run in RUNS.items()}
    project.agent(f"\n    RUNS = {moves!r}\n{AGENT}")
    project.goldens(*({"id": id, "input": run[0]} for id, run in RUNS.items()))
    outcome = project.run()
    assert all("faithful_ratio" in outcome.task(id)["scores"] for id in RUNS)
    findings = [finding for id in RUNS for finding in outcome.task(id)["findings"]]
    blocks = [finding["message"] for finding in findings if finding["code"] == "contradicted_claim"]
    assert not blocks, "\n".join(blocks)
