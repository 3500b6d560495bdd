"""`chp decision`: taking a proposal through the Consensus protocol. `packets.consensus` has its rules."""
