"""Trainable Hopfield layers for PyTorch (Ramsauer et al. 2020), on any device.

`retrieve` and `energy` are the modern Hopfield network as plain functions with gradients, and
`Association`, `Pooling` and `Lookup` are layers on top of it. The batch comes first and the
features last. In a mask, True is padding.
"""

from hopfield.core.errors import needs_extra

with needs_extra("torch"):
    from hopfield.nn.conversion import from_hflayers
    from hopfield.nn.layers import Association, Lookup, Pooling
    from hopfield.nn.retrieval import energy, retrieve

__all__ = ["Association", "Lookup", "Pooling", "energy", "from_hflayers", "retrieve"]
