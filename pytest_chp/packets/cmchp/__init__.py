"""CMCHP: a conversation boiled down to goals, facts and decisions, for another model to go on from."""

from pytest_chp.core.packets import PacketCheck
from pytest_chp.packets.formats import Companions, Given


class Cmchp:
    name = "cmchp"

    def recognises(self, packet: Given) -> bool:
        data = packet.data
        if not isinstance(data, dict) or "cmchp_recipe_version" in data:
            return False
        return "cmchp_version" in data or ("working_memory" in data and "continuation_hint" in data)

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        from pytest_chp.packets.cmchp.check import check

        return check(packet.data, companions)
