"""The Consensus Hardening Protocol: text packets, cases, registries and reports."""

from pytest_chp.packets.consensus.format import Consensus

FORMAT = Consensus()
