"""Writing files so that nothing is lost, and the memory file."""
