"""What can be said of a network without being given a probe."""

import lazy_loader

__getattr__ = lazy_loader.attach(__name__, submodules=["theory"])[0]
