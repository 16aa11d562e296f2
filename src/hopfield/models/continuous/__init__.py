"""The continuous Hopfield network: graded units in continuous time."""
