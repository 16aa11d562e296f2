"""The memory of sequences: a cue brings back what followed it."""
