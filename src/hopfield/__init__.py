"""Hopfield networks: memories that restore a whole pattern from a noisy or partial cue.

Each public name is imported on first use, so `import hopfield` loads neither Numba nor Matplotlib.
The names are listed once, in `__init__.pyi`, which type checkers and editors read too.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
