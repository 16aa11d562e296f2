"""The memory that joins a model to the user's patterns, and the public classes made of it."""
