"""Whether the best candidate is the picture that a probe shows, or only the least bad of them.

Each function gives the log odds that it is. The weights are logistic fits to damaged copies and to
strangers: photographs, faces, digits and letters, in memories of 5 to 1,000 pictures. The probes in
`benchmarks/damage.py` are of the same kinds, but drawn afresh.
"""

import math
from typing import NamedTuple

_LEAST_LEAD = 2
"""In nats. Below it the probe cannot be decided, however well it fits."""


class Clues(NamedTuple):
    """What tells a damaged copy from a new picture."""

    entropy: float
    """The evidence, in nats, that a perfect fit would have."""
    evidence: float
    """The candidate's, as a share of that."""
    lead: float
    """Over its best rival's, as the same share."""
    edges: float
    """The cosine between its edges and the probe's."""
    noise: float
    """In the cells that it explains, in 64ths of the probe's range."""
    grain: float
    """The noise that the probe shows by itself, in the same units."""
    patchiness: float
    """The correlation between neighbours in that noise."""
    move: float
    """How far its pose moves a cell, as a share of the side."""
    reshaped: float
    """In two-toned pictures, the lesser of two shares of ink: that added, and that taken away."""
    stray: float
    """In two-toned pictures, the share of one's ink that lies away from any of the other's."""


def in_shades(clues: Clues, smoothed: bool = False) -> float:
    """A copy leads clearly and leaves white noise. A stranger is only roughly right, in patches."""
    lead = 1.5 * math.log(1 + clues.lead * clues.entropy) + 4 * math.sqrt(clues.lead)
    patches = 3.3 * clues.noise * max(clues.patchiness, 0)
    if clues.stray > 0.03:
        # Signs in one font share whole strokes, so a torn copy's must fit within its grain.
        patches += 2 * max(clues.noise - 1.3 * clues.grain - 0.5, 0)
    return lead + 6 * clues.edges - patches - 27 * clues.move - (6.9 if smoothed else 7.7)


def in_ink(clues: Clues) -> float:
    """The same shape wherever it lies, or a part that no rival has, just in its place."""
    if clues.lead * clues.entropy < _LEAST_LEAD:
        return -math.inf
    alike = 7.3 * clues.evidence + 7 * math.sqrt(clues.lead) - 11.5 * clues.stray - 6.15
    if clues.stray < 0.1 and clues.lead > 0.04:
        # The same strokes with a thinner or a thicker pen.
        alike += 25 * max(0.08 - clues.reshaped, 0)
    if clues.move or clues.evidence <= 0 or clues.edges < 0.45:
        return alike
    # Plain damage, or else edges that nearly all agree; another sign has neither.
    plain = 7 * min(clues.stray, 0.3) + 10 * max(clues.edges - 0.75, 0)
    return max(
        alike, 10 * min(clues.lead / clues.evidence, 0.4) + plain - 25 * clues.reshaped - 3.4
    )
