"""Patterns as users give them: their codings, shapes, labels and columns, and the stored rows."""
