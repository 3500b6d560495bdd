"""The rules of a partner's reply, which a case's round records share."""

from pytest_chp.packets.consensus.envelope import ADDRESS, Address
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import Item, Option
from pytest_chp.packets.consensus.replies import Reply, is_none
from pytest_chp.packets.consensus.vocabulary import ITEM_LOCK_SCORE, LAST_ROUND, LOCKS, Status, phase_of
from pytest_chp.text.patterns import lazy_pattern

_ECHO = lazy_pattern(rf"{ADDRESS} CONFIRMED")


def check_reply(reply: Reply, origin: Address | None, notes: Notes, *, in_case: bool = False) -> None:
    for place, item in reply.items:
        _check_item(item, place, notes)
    if reply.options:
        _check_options(reply.options, reply.sections["SCORING_TABLE"].place, notes)
    statuses = [(place, item.status) for place, item in reply.items]
    if state := reply.state:
        if state.status:
            statuses.append((state.place_of("status"), state.status))
        if state.round is not None:
            check_round(state.round, state.phase, state.place_of("round"), notes)
            for place, status in statuses:
                check_settled(state.round, status, place, notes)
        check_echo(state.echo, origin, state.place_of("payload_echo"), notes)
        if origin is None and not in_case:
            message = "the echo cannot be compared: give the origin packet as the source"
            notes.warn("CH-ECHO-UNCHECKED", state.place_of("payload_echo"), message)
    for place, status in statuses:
        if status in LOCKS and not in_case:
            notes.warn("CH-LOCK-CLAIM", place, f"it says {status}, which only a third party can make true")


def check_round(number: int, phase: int | None, place: str, notes: Notes) -> None:
    if not 0 <= number <= LAST_ROUND:
        notes.error("CH-ROUND-LIMIT", place, f"the round is outside 0-{LAST_ROUND}")
    elif phase is not None and phase != phase_of(number):
        notes.error("CH-ROUND-PHASE", place, f"round {number} belongs to phase {phase_of(number)}")


def check_settled(number: int, status: Status, place: str, notes: Notes) -> None:
    if number == LAST_ROUND and status is Status.PROVISIONAL:
        notes.error("CH-FINAL-PROVISIONAL", place, f"nothing may stay PROVISIONAL in round {LAST_ROUND}")


def check_echo(echo: str, origin: Address | None, place: str, notes: Notes) -> None:
    echoed = _ECHO.fullmatch(echo.strip())
    if echoed is None:
        notes.error("CH-ECHO", place, "the reply needs the echo [<route>] [<id>] CONFIRMED")
    elif origin is not None and echoed.groups() != origin:
        notes.error("CH-ECHO-ID", place, "the echo does not name the route and id of the origin packet")


def _check_item(item: Item, place: str, notes: Notes) -> None:
    if not 0 <= item.score <= 100:
        notes.error("CH-ITEM-SCORE", place, "the score is outside 0-100")
    elif item.status is Status.PROVISIONAL and item.score >= ITEM_LOCK_SCORE:
        notes.error("CH-ITEM-SCORE", place, f"PROVISIONAL is for scores under {ITEM_LOCK_SCORE}")
    elif item.status is Status.PROVISIONAL_LOCK and item.score < ITEM_LOCK_SCORE:
        notes.error("CH-ITEM-SCORE", place, f"PROVISIONAL_LOCK needs a score of {ITEM_LOCK_SCORE} or more")
    if item.status is Status.PROVISIONAL and is_none(item.flip_criteria):
        notes.error("CH-FLIP", place, "a PROVISIONAL item needs flip criteria")


def _check_options(options: list[tuple[str, Option]], table: str, notes: Notes) -> None:
    first_with: dict[int, str] = {}
    winners = []
    for place, option in options:
        total = _checked_total(option, place, notes)
        if option.winner:
            winners.append((place, total))
        if total in first_with:
            notes.error("CH-TIE", place, f"this option has the same total as the one at {first_with[total]}")
        elif total is not None:
            first_with[total] = place
    if len(winners) != 1:
        notes.error("CH-WINNER", table, f"there must be exactly one winner, not {len(winners)}")
    top = max(first_with, default=0)
    for place, total in winners:
        if total is not None and total < top:
            notes.warn(
                "CH-WINNER-NOT-TOP", place, f"the option at {first_with[top]} beats the winner's total"
            )


def _checked_total(option: Option, place: str, notes: Notes) -> int | None:
    scores = {"clarity": option.clarity, "leverage": option.leverage, "risk": option.risk}
    for name, score in scores.items():
        if type(score) is not int or not 0 <= score <= 10:
            notes.error("CH-OPTION-SCORE", place, f"{name} must be an integer from 0 to 10")
    if any(type(score) is not int for score in scores.values()):
        return None
    total: int = sum(scores.values())
    if option.total is not None and (option.total != total or isinstance(option.total, bool)):
        notes.error("CH-OPTION-SCORE", place, "the total is not the sum of clarity, leverage and risk")
    return total
