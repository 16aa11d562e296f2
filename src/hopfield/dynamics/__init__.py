"""Couplings and states in, states out: the compiled kernels."""
