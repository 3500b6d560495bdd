"""Take a packet through every rule."""

from pytest_chp.core.packets import WHOLE, PacketCheck, Violation
from pytest_chp.core.questions import Chat
from pytest_chp.packets.cmchp.grounding import check_calls, check_facts, check_size
from pytest_chp.packets.cmchp.probes import check_probes, read_probes
from pytest_chp.packets.cmchp.rules import check_alone
from pytest_chp.packets.cmchp.shape import VERSION, Fields, sound_part
from pytest_chp.packets.cmchp.texts import Conversation, packet_text, read_conversation
from pytest_chp.packets.formats import Companions, Given


def check(packet: object, companions: Companions, reader: Chat | None = None) -> PacketCheck:
    """Only a `reader` can make it raise."""
    found = PacketCheck("cmchp")
    if not isinstance(packet, dict) or packet.get("cmchp_version") != VERSION:
        found.violations.append(
            Violation("CM-VERSION", "$.cmchp_version", f'It must be the string "{VERSION}".')
        )
        return found
    sound = sound_part(packet, found)
    check_alone(sound, found)
    if companions.source is None:
        skipped = "facts and probes" if companions.probes else "facts"
        message = f"No source was given, so the {skipped} were not checked. Pass the conversation as source."
        found.warnings.append(Violation("CM-NO-SOURCE", WHOLE, message))
        return found
    try:
        source = read_conversation(companions.source.data)
    except ValueError as error:
        found.violations.append(Violation("CM-BAD-SOURCE", WHOLE, str(error)))
        return found
    if facts := check_facts(sound, source, found):
        # The claim audit is slow to import.
        from pytest_chp.packets.cmchp.meaning import check_meaning

        check_meaning(facts, source, found)
    check_calls(sound, source, found)
    check_size(sound, source, found)
    _check_text(sound, source, companions.probes, found, reader)
    return found


def _check_text(
    packet: Fields, source: Conversation, given: Given | None, found: PacketCheck, reader: Chat | None
) -> None:
    try:
        text = packet_text(packet)
    except KeyError:
        return  # That field is already a violation.
    found.details.update(packet_text_length=len(text), full_text_length=len(source.full_text))
    if len(text) >= len(source.full_text):
        message = f"The packet text has {len(text)} characters, and the source only {len(source.full_text)}."
        found.warnings.append(Violation("CM-NO-SAVING", WHOLE, message))
    if given is None:
        return
    try:
        probes = read_probes(given.data, source.name)
    except ValueError as error:
        found.violations.append(Violation("CM-BAD-PROBES", WHOLE, str(error)))
    else:
        check_probes(text, source, probes, found, reader)
