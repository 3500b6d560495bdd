"""The Consensus Hardening Protocol: text packets, cases, registries and reports."""
