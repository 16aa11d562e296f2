"""The modern Hopfield update (Ramsauer et al. 2020), on tensors of (batch, heads, rows, features).

    p = separation(beta similarity(x, s) + bias)        s <- sum over patterns of p x

The last step sums the values in place of the patterns. A state that sees no pattern gives 0.
Float64 is slow on most GPUs, so it is kept for the states that float32 could get wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import dropout, pad, scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from hopfield.nn import scores
from hopfield.nn.inputs import Masks, each_once, is_readable, known, opened
from hopfield.nn.scores import Keys, Similarity, Weighting, lengths, separate

SCORES_AT_ONCE = 2**25
"""Past this many scores, the states run in parts."""
_FEW_STATES = 2048
_MANY_PATTERNS = 8192


@dataclass(frozen=True)
class Update:
    """The settings of a retrieval. A tensor `beta` has four axes, of which the last is 1."""

    beta: float | Tensor
    steps: int = 1
    similarity: Similarity = "dot"
    separation: Weighting = "softmax"
    dropout: float = 0.0
    is_normalised: bool = False
    """Whether the rows come from a norm, and so lie near 0."""

    is_rowwise: ClassVar[bool] = True
    """Whether each state runs by itself, so that the states may be regrouped."""

    def run(self, masks: Masks, state: Tensor, stored: Tensor, *values: Tensor) -> Tensor:
        """What the last step retrieves or, with no values, its weights before dropout."""
        # Fused kernels hold the scores in float32, but not the queries times a tensor beta.
        is_small = self.is_normalised or not isinstance(self.beta, Tensor)
        is_fused = bool(values) and self.similarity != "euclidean" and self._can_fuse(state, stored)
        dtype = self.precision(state, is_small and is_fused)
        return worked_out(dtype, self._run, masks, state, stored, *values).to(usual_dtype(state))

    def energy(self, masks: Masks, state: Tensor, stored: Tensor) -> Tensor:
        """Each state's energy, on a last axis of 1."""

        def energies(state: Tensor, keys: Keys, beta: float | Tensor, bias: Tensor) -> Tensor:
            bias, blind = opened(bias)
            seen, found = bias > -torch.inf, keys.scores(state, beta) + bias
            top = scores.smooth_maximum(found, seen.sum(-1).to(found.dtype), self.separation)
            found = -top[..., None] / beta - keys.common(state)
            if self.similarity == "dot":
                longest = squares.where(seen, 0).amax(-1, keepdim=True)
                found = found + (state.square().sum(-1, keepdim=True) + longest) / 2
            return found.masked_fill(blind, 0)

        squares = stored.square().sum(-1)[:, :, None]
        bias = stored.new_zeros(1, 1, 1, stored.shape[2]) if masks.bias is None else masks.bias
        job = partial(self._in_parts, energies, bias=bias)
        return self._refined(job, state, self._keys(state, stored, masks))

    def precision(self, state: Tensor, is_fused: bool = False) -> torch.dtype:
        """The dtype for the scores. They overflow float16, and some need float32's digits."""
        usual = usual_dtype(state)
        if self._has_raw_distances or self.separation == "nearest":
            return torch.promote_types(usual, torch.float32)
        return torch.float32 if usual == torch.float16 and not is_fused else usual

    def weigh(self, scores: Tensor, bias: Tensor | None) -> Tensor:
        if bias is None:
            return separate(scores, self.separation)
        bias, blind = opened(bias.to(scores.dtype))
        return separate(scores + bias, self.separation).masked_fill(blind, 0)

    @property
    def _has_raw_distances(self) -> bool:
        return self.similarity == "euclidean" and not self.is_normalised

    def _keys(self, state: Tensor, stored: Tensor, masks: Masks) -> Keys:
        is_moved = self._has_raw_distances and not known(state.numel() * stored.numel() == 0)
        return Keys(stored, self.similarity, scores.origin(state, stored, masks) if is_moved else 0)

    def _run(self, masks: Masks, state: Tensor, stored: Tensor, *values: Tensor) -> Tensor:
        keys = self._keys(state, stored, masks)
        for _ in range(self.steps - 1):
            state = replace(self, dropout=0.0)._step(masks, state, keys, stored)
        if values:
            return self._step(masks, state, keys, *values)
        bias = masks.in_one(state, stored)
        return self._refined(lambda s, k: self.weigh(k.scores(s, self.beta), bias), state, keys)

    def _step(self, masks: Masks, state: Tensor, keys: Keys, values: Tensor) -> Tensor:
        if self.similarity == "cosine" and values is keys.stored:
            # The energy falls only if directions are averaged apart from lengths.
            mean = self._step(masks, state, keys, torch.cat([keys.rows, lengths(values)], -1))
            return mean[..., :-1] * mean[..., -1:]
        if self.separation == "nearest" and not self.dropout and not known(values.shape[2] == 0):
            inputs = state, keys.rows, state if masks.bias is None else masks.bias
            if all(is_readable(tensor) for tensor in inputs):
                return self._nearest(masks, values, state, keys)
        return self._refined(partial(self._mean, masks, values), state, keys)

    def _nearest(self, masks: Masks, values: Tensor, state: Tensor, keys: Keys) -> Tensor:
        """Look each clear winner up. The other states try again in float64, and ties then share."""
        with torch.no_grad():
            best = self._in_parts(scores.best, state, keys, bias := masks.in_one(state, values))
        # The gradients of the state and the keys should be 0, and not missing.
        nothing = 0 * state[..., :1] + 0 * keys.rows[..., :1, :1]
        found = values.take_along_dim(best.clamp(min=0), 2) + nothing
        if len(rows := (best < 0).any((0, 1, 3)).nonzero()[:, 0]) == 0:
            return found
        again = self._nearest if _can_double(state) else self._mean
        job = partial(again, Masks(_some(bias, rows)), values)
        return found.index_copy(2, rows, self._refined(job, state[:, :, rows], keys))

    def _refined(self, job: Callable[[Tensor, Keys], Tensor], state: Tensor, keys: Keys) -> Tensor:
        """`job(state, keys)`, in float64 for each state whose weights would lose half their digits.

        A distance comes from products, so its score is off by about eps beta |state - origin|^2.
        That depends on no other state, and on no pattern that the origin does not depend on.
        """
        if not (self._has_raw_distances or self.separation == "nearest") or not _can_double(state):
            return job(state, keys)
        eps = torch.finfo(state.dtype).eps
        is_coarse = eps * self.beta * lengths(state - keys.origin) ** 2 > eps**0.5
        can_choose = self.separation != "nearest" and is_readable(is_coarse)
        if can_choose and not is_coarse.any():
            return job(state, keys)
        fine = job(state.double(), Keys(keys.stored.double(), self.similarity, keys.origin)).float()
        if not can_choose or is_coarse.all():
            return fine
        return fine.where(is_coarse, job(state.where(~is_coarse, keys.origin), keys))

    def _mean(self, masks: Masks, values: Tensor, state: Tensor, keys: Keys) -> Tensor:
        def blend(state: Tensor, keys: Keys, beta: float | Tensor, bias: Tensor | None) -> Tensor:
            return dropout(self.weigh(keys.scores(state, beta), bias), self.dropout) @ values

        values = values.to(state.dtype)
        if self._can_fuse(state, keys.rows):
            return self._fused(state, keys, values, masks)
        return self._in_parts(blend, state, keys, masks.in_one(state, values))

    def _can_fuse(self, state: Tensor, stored: Tensor) -> bool:
        """Whether PyTorch has a quick kernel for this step that keeps no matrix of scores."""
        if self.separation != "softmax" or self.similarity == "manhattan" or not self.is_rowwise:
            return False
        if known(state.numel() * stored.numel() == 0):
            return False
        if state.is_cpu:
            return not self.dropout
        # A GPU's kernel shares its work out by states, so a few would leave most of it idle.
        states = _batch_of(state, stored) * state.shape[1] * state.shape[2]
        is_narrow = known(states <= _FEW_STATES) and known(stored.shape[2] >= _MANY_PATTERNS)
        return state.dtype != torch.float64 and not is_narrow

    def _fused(self, state: Tensor, keys: Keys, values: Tensor, masks: Masks) -> Tensor:
        query, scale = keys.query(state), self.beta
        if isinstance(scale, Tensor):
            query, scale = query * scale.to(query.dtype), 1.0
        bias = None if masks.bias is None else masks.in_one(state, keys.rows)
        bias, blind = (None, None) if bias is None else opened(bias.to(query.dtype))
        # The kernels want one batch size, and one width that is a multiple of 8.
        width = -(-max(query.shape[-1], values.shape[-1]) // 8) * 8
        batch = _batch_of(query, values)
        query, rows, padded = (_filled(part, batch, width) for part in (query, keys.rows, values))
        causal = masks.causal and bias is None
        mean = scaled_dot_product_attention(
            query, rows, padded, bias, self.dropout, causal, scale=scale
        )[..., : values.shape[-1]]
        return mean if blind is None else torch.where(blind, 0, mean)

    def _in_parts(
        self, job: Callable[..., Tensor], state: Tensor, keys: Keys, bias: Tensor | None
    ) -> Tensor:
        """`job(state, keys, beta, bias)`, for as many states at a time as `SCORES_AT_ONCE` allows.

        With no dropout, the backward pass works each part's scores out again, and none are kept.
        """
        count, work = state.shape[2], _batch_of(state, keys.rows) * state.shape[1]
        work *= keys.rows.shape[2] * (state.shape[3] if self.similarity == "manhattan" else 1)
        if not known(work * count > SCORES_AT_ONCE):
            return job(state, keys, self.beta, bias)

        def part(state: Tensor, start: int, stop: int) -> Tensor:
            rows = slice(start, stop)
            return job(state[:, :, rows], keys, _some(self.beta, rows), _some(bias, rows))

        run, size = part, max(SCORES_AT_ONCE // work, 1)
        recompute = torch.is_grad_enabled() and not self.dropout
        # The transforms of `torch.func` refuse a checkpoint.
        if recompute and (torch.compiler.is_compiling() or is_readable(part(state, 0, 0))):
            run = partial(checkpoint, part, use_reentrant=False)
        return torch.cat([run(state, start, start + size) for start in range(0, count, size)], 2)


def usual_dtype(tensor: Tensor) -> torch.dtype:
    """The dtype of a matrix product with this tensor, which autocast may lower."""
    device = tensor.device.type
    if tensor.dtype == torch.float64 or tensor.is_meta or not torch.is_autocast_enabled(device):
        return tensor.dtype
    return torch.get_autocast_dtype(device)


def worked_out(
    dtype: torch.dtype, job: Callable[..., Tensor], masks: Masks, *rows: Tensor
) -> Tensor:
    """`job(masks, *rows)` in this dtype, whatever autocast says."""
    if dtype == usual_dtype(rows[0]):
        return job(masks, *rows)
    with torch.autocast("cpu" if rows[0].is_meta else rows[0].device.type, enabled=False):
        return job(masks, *each_once(lambda part: part.to(dtype), *rows))


def _can_double(state: Tensor) -> bool:
    return state.dtype == torch.float32 and not state.is_mps  # Apple's GPUs have no float64.


def _some(each: Any, rows: slice | Tensor) -> Any:
    """Some states' share of a beta or a bias, which may be one for all."""
    return each[:, :, rows] if isinstance(each, Tensor) and each.shape[2] > 1 else each


def _batch_of(state: Tensor, stored: Tensor) -> int:
    return stored.shape[0] if known(state.shape[0] == 1) else state.shape[0]


def _filled(rows: Tensor, batch: int, width: int) -> Tensor:
    if not known(rows.shape[-1] == width):
        rows = pad(rows, (0, width - rows.shape[-1]))
    if rows.stride(-1) != 1:
        rows = rows.contiguous()
    return rows.expand(batch, -1, -1, -1)
