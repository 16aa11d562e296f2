"""Any rule, with some of its connections cut at random."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from hopfield.core.aliases import Mask, Seed, Signs
from hopfield.core.couplings import Couplings, Units
from hopfield.core.errors import require_room
from hopfield.core.options import known_options, one_of, positive_number, real_number
from hopfield.core.weights import as_matrix
from hopfield.rules.base import Rule, Seeded
from hopfield.rules.hebb import Hebb
from hopfield.rules.registry import RuleLike, as_rule

_HEBB = Hebb(scale="neurons")


@known_options
@dataclass(frozen=True)
class Diluted(Seeded):
    """A rule's weights, each kept by chance (Sompolinsky 1986; Derrida, Gardner, Zippelius 1987).

        w_ij = c_ij (the rule's w_ij)        c_ij = 1 with probability `keep`, and else 0

    The cuts come after learning, and stay where they are through `add` and `forget`. A field falls
    to `keep` of its size on average, so any thresholds that the rule sets fall with it.

    Args:
        rule: a name, an object or a function; Hebb's rule with 1/N by default.
        keep: the share of the connections that stay.
        symmetric: cut both directions of a pair together. If not, the energy may rise, and a run
            may never settle.
        rng: a seed or a Generator for the cuts. The rule keeps a seed, here and in a memory file.

    Example:
        >>> patterns = hf.random_patterns(5, 200, rng=0)
        >>> net = hf.Hopfield(patterns, rule=hf.rules.Diluted("hebb", keep=0.5, rng=0))
        >>> float((net.weights != 0).mean().round(1)), int(net.stable.sum())
        (0.5, 5)
    """

    rule: RuleLike = _HEBB
    keep: float = 0.5
    symmetric: bool = True
    rng: Seed = None

    name = "diluted"

    def __post_init__(self) -> None:
        super().__post_init__()
        keep = real_number("keep", positive_number("keep", self.keep), most=1)
        symmetric = one_of("symmetric", self.symmetric, (False, True))
        object.__setattr__(self, "rule", as_rule(self.rule))
        object.__setattr__(self, "keep", keep)
        object.__setattr__(self, "symmetric", bool(symmetric))
        object.__setattr__(self, "units", self._whole.units)
        object.__setattr__(self, "saves_weights", self._whole.saves_weights)

    def learn(self, patterns: Signs) -> Couplings:
        size = patterns.shape[1]
        require_room(8 * size**2, "diluted weights", 'rule="projection" needs no N x N matrix')
        whole = self._whole.learn(patterns)
        weights = as_matrix(whole.weights, self._kept(size))
        return Couplings(weights, whole.thresholds * self.keep, whole.units)

    def for_units(self, couplings: Couplings, units: Units) -> Couplings:
        return self._whole.for_units(couplings, units)

    def check_temperature(self) -> None:
        self._whole.check_temperature()

    def for_temperature(self) -> Self:
        return replace(self, rule=self._whole.for_temperature())

    @property
    def _whole(self) -> Rule:
        return cast(Rule, self.rule)

    @property
    def _depth(self) -> int:
        return self.rule._depth + 1 if isinstance(self.rule, Diluted) else 0

    def _kept(self, size: int) -> Mask:
        # Memory files hold only the seed, and raw bits are all that NumPy promises not to change.
        # The key keeps them apart from patterns, or from other cuts, drawn from the same seed.
        key = (size, self._depth)
        source = np.random.PCG64(np.random.SeedSequence(cast(int, self.rng), spawn_key=key))
        kept: Mask = source.random_raw((size, size)) <= self.keep * 2.0**64
        return np.triu(kept) | np.triu(kept).T if self.symmetric else kept
