"""Whether the packet keeps what matters: questions tried on the source, the packet and the source's tail."""

import json
import re
from typing import NamedTuple

from pytest_chp.core.packets import WHOLE, PacketCheck, Violation
from pytest_chp.core.questions import Chat, Question
from pytest_chp.packets.cmchp.texts import Conversation
from pytest_chp.packets.formats import shown
from pytest_chp.text.answers.json_answers import read_json

_READER = (
    "Answer each question from the context alone. Where the context does not say, answer UNKNOWN. "
    "Reply with only a JSON object from each question's id to its answer."
)


class Probe(NamedTuple):
    id: str
    question: str
    accept: list[str]


def read_probes(given: object, name: object) -> list[Probe]:
    """Takes a list of probes, or a mapping from sources' names to lists. Raises `ValueError` otherwise."""
    if isinstance(given, dict):
        lists = {key: value for key, value in given.items() if not str(key).startswith("_")}
        if name is None and len(lists) == 1:
            (name,) = lists
        if not isinstance(name, str) or name not in lists:
            raise ValueError(f"The probes have no entry for the source's name, {shown(name)}.")
        given = lists[name]
    if not isinstance(given, list) or not given:
        raise ValueError("The probes must be a list of one or more {id, question, accept}.")
    probes: dict[str, Probe] = {}
    for n, probe in enumerate(given, 1):
        match probe:
            case {"id": str(key), "question": str(question), "accept": list(accept)} if all(
                isinstance(text, str) for text in accept
            ):
                if key in probes:
                    raise ValueError(f"Two probes have the id {shown(key)}.")
                probes[key] = Probe(key, question, [_normal(text) for text in accept])
            case _:
                raise ValueError(
                    f"Probe {n} needs strings as id and question, and a list of strings as accept."
                )
    return list(probes.values())


def check_probes(
    text: str, source: Conversation, probes: list[Probe], found: PacketCheck, reader: Chat | None
) -> None:
    """`text` is the packet text."""
    full = source.full_text
    present = _right(full, probes, None)
    for probe in probes:
        if probe.id not in present:
            message = f"The source has no accepted answer to probe {shown(probe.id)}. Mend the probe."
            found.violations.append(Violation("CM-PROBE-UNANSWERABLE", WHOLE, message))
    probes = [probe for probe in probes if probe.id in present]
    right = {
        "full": _right(full, probes, reader) if reader else present,
        "packet": _right(text, probes, reader),
        "truncated": _right(full[-len(text) :], probes, reader),
    }
    for probe in probes:
        if probe.id in right["full"] and probe.id not in right["packet"]:
            message = f"The source answers probe {shown(probe.id)}, and the packet does not."
            found.warnings.append(Violation("CM-PROBE-LOST", WHOLE, message))
    counts = {condition: len(ids) for condition, ids in right.items()}
    if counts["packet"] < counts["truncated"]:
        message = (
            f"The packet answers {counts['packet']} of {len(probes)} probes. "
            f"The end of the source, cut to the same length, answers {counts['truncated']}."
        )
        found.violations.append(Violation("CM-WORSE-THAN-TAIL", WHOLE, message))
    scores = {condition: count / len(probes) if probes else None for condition, count in counts.items()}
    found.details.update(probes=len(probes), probes_right=counts, probe_scores=scores)


def _right(context: str, probes: list[Probe], reader: Chat | None) -> set[str]:
    if reader is None or not probes:
        answer = _normal(context)
        return {probe.id for probe in probes if _is_right(answer, probe)}
    questions = json.dumps({probe.id: probe.question for probe in probes}, ensure_ascii=False)
    # Checking a packet needs no model, and their client is slow to import.
    from pytest_chp.models.blocking import ask_chat

    asked = f"Context:\n{context}\n\nQuestions:\n{questions}"
    given = ask_chat(reader, Question(_READER, asked, _answers_in))
    return {p.id for p in probes if given.get(p.id) != "unknown" and _is_right(given.get(p.id, ""), p)}


def _answers_in(reply: object) -> dict[str, str]:
    # This reader keeps a number's spelling, so that 1.50 is not 1.5.
    answers = read_json(reply) if isinstance(reply, str) else None
    if not isinstance(answers, dict):
        raise ValueError("The reader's reply is not a JSON object, so the probes have no score.")
    return {key: _normal(str(answer)) for key, answer in answers.items() if answer is not None}


def _normal(text: str) -> str:
    return " ".join(text.lower().replace(",", "").split())


def _is_right(answer: str, probe: Probe) -> bool:
    for accepted in probe.accept:
        if accepted and accepted in answer:
            left = r"(?<!\d)" if accepted[0].isdecimal() else ""
            right = r"(?!\d)" if accepted[-1].isdecimal() else ""
            if not (left or right) or re.search(left + re.escape(accepted) + right, answer):
                return True
    return False
