"""Hopfield networks: memories that restore a whole pattern from a noisy or partial cue.

Each public name is imported on first use, so `import hopfield` loads neither Numba nor Matplotlib.
The names are listed once, in `__init__.pyi`, which type checkers and editors read too.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        return _load(name)
    from hopfield.memory.hints import IN_PACKAGE, no_such_name

    raise no_such_name(f"module {__name__!r}", name, IN_PACKAGE, __all__)
