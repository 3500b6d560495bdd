"""Taking a decision through the Consensus protocol. `packets.consensus` checks what this writes."""
