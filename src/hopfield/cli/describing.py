"""A memory in a few words."""

from typing import Any

import hopfield as hf
from hopfield.core.text import counted


def summary(memory: Any) -> str:
    """`26 patterns of 32 x 32, 26 stable`."""
    if not memory.count:
        return f"{memory.held}; {hf.stability(memory)}"
    from hopfield.memories.choosing import stable_count

    stable, tried = stable_count(memory)
    sample = "" if tried == memory.count else f" in a sample of {counted(tried, 'pattern')}"
    return f"{memory.held}, {stable:,} stable{sample}"
