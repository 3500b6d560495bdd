"""The built-in formats, under a project's own rules."""

from pytest_chp.config.settings import PacketRules
from pytest_chp.packets.checking import built_in_formats
from pytest_chp.packets.consensus.format import Consensus
from pytest_chp.packets.formats import PacketFormat
from pytest_chp.packets.manifest.checking import ManifestFormat
from pytest_chp.packets.manifest.pii_rules import PiiRules


def formats_under(rules: PacketRules) -> list[PacketFormat]:
    pii = PiiRules(off=rules.pii_off, strict=rules.pii_strict, presidio=rules.presidio)
    tuned: list[PacketFormat] = [Consensus(rules.accuracy_floor, rules.model_tiers), ManifestFormat(pii)]
    by_name = {format.name: format for format in tuned}
    return [by_name.get(format.name, format) for format in built_in_formats()]
