"""How alike a state s is to each pattern x, and how those scores z become weights p.

    dot         x's                     euclidean   -|x - s|^2 / 2
    cosine      x's / (|x| |s|) - 1     manhattan   -sum of |x - s|

All but the last are a product of a query with a key, plus a term that is the same for all patterns
and so moves no weight. That lets them run in PyTorch's fused attention.

Each separation picks the p that maximises p'z - R(p), with a sum of 1:

    softmax     p = exp(z - t)               R = sum of p log p
    sparsemax   p = max(z - t, 0)            R = sum of p^2 / 2         Martins and Astudillo 2016
    entmax15    p = max(z / 2 - t, 0)^2      R = sum of p^1.5 / 0.75    Peters et al. 2019

Once it is known which weights are above 0, the threshold t has a closed form, and autograd gives
its gradient. So there is no custom backward pass, which `vmap` and `torch.compile` would refuse.
"""

from typing import Literal, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad

from hopfield.nn.inputs import Masks, known, widened

Similarity: TypeAlias = Literal["dot", "euclidean", "cosine", "manhattan"]
Separation: TypeAlias = Literal["softmax", "sparsemax", "entmax15"]
Weighting: TypeAlias = Separation | Literal["nearest"]

SIMILARITIES = ("dot", "euclidean", "cosine", "manhattan")
SEPARATIONS = ("softmax", "sparsemax", "entmax15")


class Keys:
    """Stored patterns, made ready for one similarity. "euclidean" measures from `origin`."""

    def __init__(self, stored: Tensor, similarity: Similarity, origin: Tensor | float) -> None:
        self.stored, self.similarity, self.origin = stored, similarity, origin
        self.rows = directions(stored) if similarity == "cosine" else stored
        if similarity == "euclidean":
            centred = stored - origin
            self.rows = torch.cat([centred, -centred.square().sum(-1, keepdim=True) / 2], -1)

    def query(self, state: Tensor) -> Tensor:
        if self.similarity == "euclidean":
            return pad(state - self.origin, (0, 1), value=1.0)
        return directions(state) if self.similarity == "cosine" else state

    def scores(self, state: Tensor, beta: float | Tensor) -> Tensor:
        """beta times each similarity, less the `common` term."""
        beta = beta.to(state.dtype) if isinstance(beta, Tensor) else beta
        if self.similarity == "manhattan":
            return (state.unsqueeze(-2) - self.rows.unsqueeze(-3)).abs().sum(-1) * -beta
        return (self.query(state) * beta) @ self.rows.mT

    def common(self, state: Tensor) -> Tensor | float:
        """The part of a state's similarities that `scores` leaves out."""
        if self.similarity == "euclidean":
            return -(state - self.origin).square().sum(-1, keepdim=True) / 2
        return -1.0 if self.similarity == "cosine" else 0.0


def best(state: Tensor, keys: Keys, beta: float | Tensor, bias: Tensor | None) -> Tensor:
    """The index of each state's best pattern, or -1 if rounding could explain its lead."""
    scores = keys.scores(state, beta) if bias is None else keys.scores(state, beta) + bias
    top, index = scores.max(-1, keepdim=True)
    lead = top - scores.scatter_(-1, index, -torch.inf).amax(-1, keepdim=True)
    size, width, limits = top.abs(), state.shape[-1], torch.finfo(state.dtype)
    if keys.similarity != "manhattan":
        longest = lengths(keys.rows[..., :width]).amax(-2, keepdim=True)
        size = size + beta * longest * (longest + lengths(keys.query(state)[..., :width]))
    # A sum of n terms is off by at most n eps / 2 of their sizes, and a lead has four sums.
    return index.where(lead > 2 * (width + 4) * (limits.eps * size + limits.tiny), -1)


def origin(state: Tensor, stored: Tensor, masks: Masks) -> Tensor:
    """A point to measure from, since products lose the digits of distances far from 0.

    It is the nearest to 0 in the box around the patterns, so no outlier can drag it away. Only
    those count that the first state to see any sees, so no later pattern can move it.
    """
    low = high = stored.detach()[..., :1, :] if masks.causal else stored.detach()
    if masks.bias is not None and (bias := masks.in_one(state, stored)) is not None:
        sees = (bias > -torch.inf).any(-1, keepdim=True)
        seen = ((bias > -torch.inf) & (sees.cumsum(-2) == 1) & sees).any(-2).unsqueeze(-1)
        low, high = (stored.detach().where(seen, end) for end in (torch.inf, -torch.inf))
    low, high = low.amin(-2, keepdim=True), high.amax(-2, keepdim=True)
    return (low.clamp(min=0) + high.clamp(max=0)).where(low <= high, 0)


def lengths(rows: Tensor) -> Tensor:
    found: Tensor = torch.linalg.vector_norm(rows, dim=-1, keepdim=True)
    return found


def directions(rows: Tensor) -> Tensor:
    """Each row at length 1, or 0 if it is all 0."""
    length = lengths(rows)
    return rows / length.where(length > 0, 1)


def separate(scores: Tensor, separation: Weighting) -> Tensor:
    """The weights along the last axis, on which at least one score is finite.

    "nearest" is what each becomes as beta grows: the best share the weight, and its gradient is 0.
    """
    if separation == "softmax" or known(scores.shape[-1] == 0):
        return scores.softmax(-1)
    if separation == "nearest":
        is_beaten = scores < scores.detach().amax(-1, keepdim=True)
        return (0 * scores).masked_fill(is_beaten, -torch.inf).softmax(-1)
    shifted = widened(scores) - scores.detach().amax(-1, keepdim=True)
    # A score this far below the top has no weight, and the clamp keeps -inf out of the sums.
    shifted = shifted.clamp(min=-4) / (power := 1 if separation == "sparsemax" else 2)
    support = _support(shifted, power)
    count = support.sum(-1, keepdim=True)
    centred = (shifted - (shifted * support).sum(-1, keepdim=True) / count) * support
    if separation == "sparsemax":
        return (centred + support / count).relu().to(scores.dtype)
    lift = ((1 - centred.square().sum(-1, keepdim=True)) / count).sqrt()
    return (centred + support * lift).square().to(scores.dtype)


def smooth_maximum(scores: Tensor, count: Tensor, separation: Weighting) -> Tensor:
    """The greatest p'z - R(p) + R(uniform) along the last axis, which has `count` finite scores."""
    if separation == "softmax":
        return scores.logsumexp(-1) - count.log()
    weights = separate(scores, separation)
    mean = (weights * scores.where(weights > 0, 0)).sum(-1)
    alpha = 2 if separation == "sparsemax" else 1.5
    powers = (weights * weights.where(weights > 0, 1) ** (alpha - 1)).sum(-1)
    return mean - (powers - count ** (1 - alpha)) / (alpha * (alpha - 1))


def _support(scores: Tensor, power: int) -> Tensor:
    """1 for each score that, as the threshold, would give weights with a sum below 1; else 0.

    Those sums are built from the gaps between neighbours in rank, so that nothing cancels.
    """
    scores = scores.detach()
    ranked = scores.sort(-1, descending=True).values
    gaps = ranked.roll(1, -1) - ranked
    rises = gaps * torch.arange(scores.shape[-1], device=scores.device)
    totals = rises.cumsum(-1)
    if power == 2:
        totals = (gaps * (2 * totals - rises)).cumsum(-1)
    least = ranked.where(totals < 1, 0).amin(-1, keepdim=True)
    return (scores >= least).to(scores.dtype)
