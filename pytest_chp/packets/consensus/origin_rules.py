"""The rules of an origin packet, and of round 0's material, which a case or a report may hold too."""

from pytest_chp.core.packets import WHOLE
from pytest_chp.packets.consensus.envelope import Envelope, Line
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.partner_text import labelled, unbulleted
from pytest_chp.packets.consensus.records import Attack, Diagnosis, Disclosure
from pytest_chp.packets.consensus.replies import is_none, number_in
from pytest_chp.packets.consensus.vocabulary import FOUNDATION_PASS, Verdict
from pytest_chp.text.patterns import lazy_pattern

HEADINGS = ("1. CORE_PROBLEM_STATEMENT", "2. PARTNER_SYSTEM_PACKET", "3. TRANSMISSION_CHECKLIST")
_OPENING_BLOCKS = ("R0_GATE", "FOUNDATION_DISCLOSURE", "FOUNDATION_ATTACK", "VCL_DIAGNOSIS")
_DISCLOSURE_BLOCKS = ("FOUNDATION_DISCLOSURE", "INVALIDATION_CONDITIONS", "KEY_VULNERABILITY")
_LABEL = lazy_pattern(r"([A-Z][A-Z0-9_]++):\s*+(.*)")
_NUMBERED = lazy_pattern(r"\s*+[0-9]++[.)]\s*+\S")
_VCL_FIELD = lazy_pattern(r"[:;] *+(symptom|constraint|diagnosis)=")

Blocks = dict[str, tuple[str, list[Line]]]

_ALTITUDES = {f"R{level}" for level in range(1, 11)}
_MOST_ASSUMPTIONS = 3
_MOST_CONDITIONS = 2


def is_origin(envelope: Envelope) -> bool:
    return any(line.text in HEADINGS for line in envelope.body)


def check_origin(envelope: Envelope, notes: Notes) -> None:
    system_packet = _check_headings(envelope.body, notes)
    blocks = _blocks(system_packet)
    if envelope._replace(body=system_packet).subject()[1] == 0:
        for name in _OPENING_BLOCKS:
            if name not in blocks:
                notes.warn("CH-ORIGIN-BLOCK", WHOLE, f"a round 0 packet should have the block {name}")
    for place, verdict in _stated(blocks, "R0_GATE", "verdict"):
        if verdict != Verdict.PASS:
            notes.error("CH-R0", place, "the packet was sent although its R0 verdict is not PASS")
    for place, stated in _stated(blocks, "FOUNDATION_ATTACK", "score"):
        score = number_in(stated.removesuffix("%").removesuffix("/100"))
        if isinstance(score, str) or score < FOUNDATION_PASS:
            message = f"a packet may be sent only with a foundation score of {FOUNDATION_PASS} or more"
            notes.error("CH-FOUNDATION-SCORE", place, message)
    _check_disclosure(blocks, notes)
    for line in _lines(blocks, "VCL_DIAGNOSIS"):
        text = unbulleted(line.text)
        is_entry = text != line.text.lstrip() or "symptom=" in text
        if is_entry and not is_none(text):
            check_diagnosis(_diagnosis(text), line.place, notes)


def _check_headings(body: list[Line], notes: Notes) -> list[Line]:
    """Gives the lines of the second section, so that the problem's own words are not read as blocks."""
    found = [[index for index, line in enumerate(body) if line.text == heading] for heading in HEADINGS]
    previous = -1
    for heading, indexes in zip(HEADINGS, found, strict=True):
        if not indexes:
            notes.error("CH-ORIGIN-SECTION", WHOLE, f"the heading {heading} is missing")
            continue
        if len(indexes) > 1:
            notes.error("CH-ORIGIN-SECTION", body[indexes[1]].place, f"the heading {heading} is repeated")
        elif indexes[0] < previous:
            notes.error("CH-ORIGIN-SECTION", body[indexes[0]].place, f"the heading {heading} is out of order")
        previous = indexes[0]
    problem, system, checklist = found
    if problem and all(line.text in HEADINGS for line in body[problem[0] + 1 : problem[0] + 2]):
        notes.error("CH-ORIGIN-SECTION", body[problem[0]].place, "the problem is empty")
    start = system[0] if system else 0
    return body[start : next((index for index in checklist if index > start), None)]


def _blocks(lines: list[Line]) -> Blocks:
    blocks: Blocks = {}
    under: list[Line] = []
    for line in lines:
        if label := _LABEL.match(line.text):
            under = blocks.setdefault(label[1], (line.place, []))[1]
            if label[2]:
                under.append(Line(line.number, label[2]))
        else:
            under.append(line)
    return blocks


def _lines(blocks: Blocks, name: str) -> list[Line]:
    return blocks[name][1] if name in blocks else []


def _stated(blocks: Blocks, name: str, key: str) -> list[tuple[str, str]]:
    """Each value of a key. A block that is there but leaves the key out states an empty value."""
    if name not in blocks:
        return []
    place, lines = blocks[name]
    pairs = ((line, *labelled(line)) for line in lines)
    return [(line.place, value) for line, label, value in pairs if label == key] or [(place, "")]


def _check_disclosure(blocks: Blocks, notes: Notes) -> None:
    if "FOUNDATION_DISCLOSURE" not in blocks:
        return
    assumptions, conditions, key = (
        [line.text for line in _lines(blocks, name)] for name in _DISCLOSURE_BLOCKS
    )
    disclosure = Disclosure(
        [*filter(_NUMBERED.match, assumptions)], [*filter(_NUMBERED.match, conditions)], " ".join(key)
    )
    check_disclosure(disclosure, blocks["FOUNDATION_DISCLOSURE"][0], notes)


def _diagnosis(text: str) -> Diagnosis:
    item, *parts = _VCL_FIELD.split(text, maxsplit=3)
    fields = dict(zip(parts[::2], parts[1::2], strict=True))
    return Diagnosis(item, *(fields.get(name, "") for name in ("symptom", "constraint", "diagnosis")))


def check_disclosure(disclosure: Disclosure, place: str, notes: Notes) -> None:
    for name, entries, most in (
        ("weakest assumptions", disclosure.weakest_assumptions, _MOST_ASSUMPTIONS),
        ("invalidation conditions", disclosure.invalidation_conditions, _MOST_CONDITIONS),
    ):
        if not 1 <= len(entries) <= most:
            notes.error("CH-DISCLOSURE", place, f"there must be 1-{most} {name}, not {len(entries)}")
    if not disclosure.key_vulnerability.strip():
        notes.error("CH-DISCLOSURE", place, "there is no key vulnerability")


def check_attack(attack: Attack, disclosure: Disclosure | None, place: str, notes: Notes) -> None:
    assumptions = len(disclosure.weakest_assumptions) if disclosure else 0
    needed = max(1, min(assumptions, _MOST_ASSUMPTIONS))
    if len(attack.assumption_attacks) < needed:
        message = f"there must be at least {needed} of these, not {len(attack.assumption_attacks)}"
        notes.error("CH-ATTACK", f"{place}.assumption_attacks", message)
    if not attack.vulnerability_strike.strip():
        notes.error("CH-ATTACK", f"{place}.vulnerability_strike", "the key vulnerability is not attacked")
    if not 0 <= attack.foundation_score <= 100:
        notes.error("CH-ATTACK", f"{place}.foundation_score", "the score is outside 0-100")


def check_diagnosis(diagnosis: Diagnosis, place: str, notes: Notes) -> None:
    altitudes = {"symptom": diagnosis.symptom_altitude, "constraint": diagnosis.constraint_altitude}
    for name, altitude in altitudes.items():
        if _ALTITUDES.isdisjoint(altitude.split()[:1]):
            notes.error("CH-VCL", place, f"the {name}'s altitude must start with one of R1 to R10")
    if not diagnosis.diagnosis.strip():
        notes.error("CH-VCL", place, "the diagnosis is empty")
