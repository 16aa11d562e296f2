"""Rule, couplings and dynamics, joined to the user's own shape and coding."""
