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

from typing import Literal, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad

from hopfield.nn.inputs import Masks, known, widened

Similarity: TypeAlias = Literal["dot", "euclidean", "cosine", "manhattan"]
Separation: TypeAlias = Literal["softmax", "sparsemax", "entmax15"]

SIMILARITIES = ("dot", "euclidean", "cosine", "manhattan")
SEPARATIONS = ("softmax", "sparsemax", "entmax15")


class Keys(NamedTuple):
    """Stored patterns, made ready for one similarity."""

    similarity: Similarity
    rows: Tensor
    origin: Tensor | float
    """From where "euclidean" measures its products."""

    @staticmethod
    def of(stored: Tensor, similarity: Similarity, origin: Tensor | float) -> "Keys":
        if similarity == "euclidean":
            stored = stored - origin
            stored = torch.cat([stored, -stored.square().sum(-1, keepdim=True) / 2], -1)
        return Keys(similarity, directions(stored) if similarity == "cosine" else stored, origin)

    @property
    def work(self) -> int:
        """How many numbers it takes to score one state."""
        count, width = self.rows.shape[-2:]
        return count * width if self.similarity == "manhattan" else count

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
            return -(state - self.origin).square().sum(-1) / 2
        return -1.0 if self.similarity == "cosine" else 0.0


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


def separate(scores: Tensor, separation: Separation | Literal["nearest"]) -> Tensor:
    """The weights along the last axis, on which at least one score is finite.

    "nearest" is what each becomes as beta grows: the best share the weight, and its gradient is 0.
    """
    if separation == "softmax" or known(scores.shape[-1] == 0):
        return scores.softmax(-1)
    if separation == "nearest":
        top = scores.max(-1, keepdim=True).values
        count = (scores == top).sum(-1, keepdim=True, dtype=torch.int32)
        return torch.where(scores < top, 0, (1 + 0 * top) / count)
    shifted = widened(scores) - scores.detach().amax(-1, keepdim=True)
    # A score this far below the top has no weight, and the clamp keeps -inf out of the sums.
    shifted = shifted.clamp(min=-4)
    weights = _sparsemax(shifted) if separation == "sparsemax" else _entmax15(shifted / 2)
    return weights.to(scores.dtype)


def smooth_maximum(scores: Tensor, count: Tensor, separation: Separation) -> Tensor:
    """The greatest p'z - R(p) + R(uniform) along the last axis, which has `count` finite scores."""
    if separation == "softmax":
        return scores.logsumexp(-1) - count.log()
    weights = separate(scores, separation)
    mean = (weights * scores.where(weights > 0, 0)).sum(-1)
    if separation == "sparsemax":
        return mean - (weights.square().sum(-1) - 1 / count) / 2
    roots = weights.where(weights > 0, 1).sqrt()
    return mean - ((weights * roots).sum(-1) - count.rsqrt()) / 0.75


def _sparsemax(scores: Tensor) -> Tensor:
    support = _support(scores, power=1)
    count = support.sum(-1, keepdim=True)
    threshold = ((scores * support).sum(-1, keepdim=True) - 1) / count
    return ((scores - threshold) * support).relu()


def _entmax15(halves: Tensor) -> Tensor:
    support = _support(halves, power=2)
    count = support.sum(-1, keepdim=True)
    centred = (halves - (halves * support).sum(-1, keepdim=True) / count) * support
    lift = ((1 - centred.square().sum(-1, keepdim=True)) / count).sqrt()
    return ((centred + lift) * support).square()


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
