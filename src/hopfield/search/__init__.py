"""The stored patterns that are nearest to a probe, and which of them a final state is."""
