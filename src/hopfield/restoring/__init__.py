"""What goes around any memory's run: lining a probe up, and weighing the evidence in it."""
