"""Memories of pairs: the bidirectional and the hetero-associative one."""
