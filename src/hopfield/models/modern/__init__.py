"""The modern Hopfield network: real values, updated by attention."""
