"""Optimisation problems and their solutions, as files."""
