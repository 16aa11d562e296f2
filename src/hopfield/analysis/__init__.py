"""What can be said of a network without being given a probe."""
