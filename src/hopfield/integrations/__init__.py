"""Thin adapters for other libraries."""
