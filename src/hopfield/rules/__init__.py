"""Patterns in, couplings out."""
