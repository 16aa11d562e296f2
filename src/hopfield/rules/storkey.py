"""Storkey's rule, a block of patterns at a time.

With h = W x, its step is W <- (1 + 2/N) W + x u' + u x' off the diagonal, where u = (x/2 - h) / N.
So a block needs only its vectors u, and W is touched once a block, by matrix products.
"""

from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Floats, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import require_room
from hopfield.core.options import known_options
from hopfield.core.progress import progress
from hopfield.core.weights import computed_matrix
from hopfield.rules.base import Rule
from hopfield.rules.products import product, symmetric_product

_BLOCK = 128
_LARGEST = 2.0**500


@known_options
@dataclass(frozen=True)
class Storkey(Rule):
    """Hebb's rule, less what the network already predicts (Storkey 1997).

    It makes one pass, in the patterns' order, and holds about three times as many as Hebb's rule.
    For each pattern x of N cells,

        w_ij <- w_ij + (x_i x_j - x_i h_ji - h_ij x_j) / N      h_ij = sum of w_ik x_k, k not i or j

    Example:
        >>> patterns = np.random.default_rng(0).choice([-1, 1], (20, 100))
        >>> int(hf.Hopfield(patterns, rule=hf.rules.Storkey()).stable.sum())
        20
    """

    name = "storkey"

    def learn(self, patterns: Signs) -> Couplings:
        count, size = patterns.shape
        require_room(8 * size**2, "Storkey's weights", 'rule="projection" needs no N x N matrix')
        weights, scale = np.zeros((size, size)), 1.0
        # Within a block the terms grow by (1 + 2/N) a pattern, and later cancel: keep that below e.
        step = min(_BLOCK, -(-size // 2))
        with progress("Training", count) as advance:
            for start in range(0, count, step):
                block = patterns[start : start + step].astype(np.float64)
                _learn_block(weights, block, product(block, weights) if start else 0 * block, scale)
                # Far past its capacity the rule diverges; only the weights' ratios then matter.
                if start > size and abs(weights).max() > _LARGEST:
                    weights, scale = weights / _LARGEST, scale / _LARGEST
                advance(len(block))
        return Couplings(computed_matrix(weights.T, typical=scale / size))


def _learn_block(weights: Floats, block: Floats, fields: Floats, scale: float) -> None:
    """Add a block to the weights, given its patterns' fields before any of them was added."""
    count, size = block.shape
    growth = (1 + 2 / size) ** np.arange(count + 1)
    overlaps, partners, diagonal = block @ block.T, np.empty_like(block), np.zeros(size)
    for k, pattern in enumerate(block):
        since = growth[:k][::-1]
        field = growth[k] * fields[k] - diagonal * pattern
        field += (since * overlaps[k, :k]) @ partners[:k]
        field += (since * (partners[:k] @ pattern)) @ block[:k]
        partners[k] = (scale / 2 * pattern - field) / size
        diagonal = growth[1] * diagonal + 2 * pattern * partners[k]
    weights *= growth[count]
    weights += symmetric_product(block, partners * growth[:count, None][::-1])
