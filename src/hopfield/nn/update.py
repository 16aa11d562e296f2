"""The modern Hopfield update (Ramsauer et al. 2020), on tensors of (batch, heads, rows, features).

    p = separation(beta similarity(x, s) + bias)        s <- sum over patterns of p x

The last step sums the values in place of the patterns. A state that sees no pattern gives 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import torch
from torch import Tensor
from torch.func import debug_unwrap
from torch.nn.functional import dropout, pad, scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from hopfield.nn.inputs import Masks, each_once, known, opened
from hopfield.nn.scores import Keys, Separation, Similarity, directions, lengths, origin, separate

SCORES_AT_ONCE = 2**25
"""Past this many scores, the states take turns."""
_FEW_STATES = 2048
_MANY_PATTERNS = 8192


@dataclass(frozen=True)
class Update:
    """The settings of a retrieval. A tensor `beta` has four axes, of which the last is 1."""

    beta: float | Tensor
    steps: int = 1
    similarity: Similarity = "dot"
    separation: Separation | Literal["nearest"] = "softmax"
    dropout: float = 0.0
    is_normalised: bool = False
    """Whether the rows come from a norm, and so lie near 0."""

    is_rowwise: ClassVar[bool] = True
    """Whether each state runs by itself, so that the states may be regrouped."""

    def run(self, state: Tensor, stored: Tensor, values: Tensor, masks: Masks) -> Tensor:
        """What the last step retrieves."""
        is_plain = self.similarity == "dot" and not isinstance(self.beta, Tensor)
        dtype = self.precision(state, is_fused=is_plain and self._can_fuse(state, stored))
        return worked_out(dtype, self._run, masks, state, stored, values).to(usual_dtype(state))

    def weights(self, state: Tensor, stored: Tensor, masks: Masks) -> Tensor:
        """The last step's weights, before dropout."""
        found = worked_out(self.precision(state), self._weights, masks, state, stored)
        return found.to(usual_dtype(state))

    def precision(self, state: Tensor, is_fused: bool = False) -> torch.dtype:
        """The dtype that the scores need.

        Distances come from products, so it takes twice the rows' digits to tell near ones apart.
        Scores overflow float16, except in the fused kernels, which hold them in float32.
        """
        if self.separation == "nearest" or self._has_raw_distances:
            return torch.float32 if state.is_mps else torch.float64  # Apple's GPUs have no float64.
        usual = usual_dtype(state)
        return torch.float32 if usual == torch.float16 and not is_fused else usual

    def keys(self, state: Tensor, stored: Tensor, masks: Masks) -> Keys:
        has_origin = self._has_raw_distances and not known(state.numel() * stored.numel() == 0)
        return Keys.of(stored, self.similarity, origin(state, stored, masks) if has_origin else 0)

    def weigh(self, scores: Tensor, bias: Tensor | None) -> Tensor:
        if bias is None:
            return separate(scores, self.separation)
        bias, blind = opened(bias.to(scores.dtype))
        return separate(scores + bias, self.separation).masked_fill(blind, 0)

    @property
    def _has_raw_distances(self) -> bool:
        return self.similarity == "euclidean" and not self.is_normalised

    def _run(self, state: Tensor, stored: Tensor, values: Tensor, masks: Masks) -> Tensor:
        keys = self.keys(state, stored, masks)
        state = self._before_last(state, keys, stored, masks)
        return self._step(state, keys, stored, values, masks)

    def _weights(self, state: Tensor, stored: Tensor, masks: Masks) -> Tensor:
        keys = self.keys(state, stored, masks)
        state = self._before_last(state, keys, stored, masks)
        return self.weigh(keys.scores(state, self.beta), masks.in_one(state, stored))

    def _before_last(self, state: Tensor, keys: Keys, stored: Tensor, masks: Masks) -> Tensor:
        for _ in range(self.steps - 1):
            state = replace(self, dropout=0.0)._step(state, keys, stored, stored, masks)
        return state

    def _step(
        self, state: Tensor, keys: Keys, stored: Tensor, values: Tensor, masks: Masks
    ) -> Tensor:
        blend = self._fused if self._can_fuse(state, stored) else self._in_turns
        if self.similarity != "cosine" or values is not stored:
            return blend(state, keys, values, masks)
        # The energy falls only if directions are averaged apart from lengths.
        mean = blend(state, keys, torch.cat([directions(stored), lengths(stored)], -1), masks)
        return mean[..., :-1] * mean[..., -1:]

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

    def _in_turns(self, state: Tensor, keys: Keys, values: Tensor, masks: Masks) -> Tensor:
        def blend(state: Tensor, beta: float | Tensor, bias: Tensor | None) -> Tensor:
            return dropout(self.weigh(keys.scores(state, beta), bias), self.dropout) @ values

        bias = masks.in_one(state, values)
        return in_turns(blend, keys, state, self.beta, bias, recompute=not self.dropout)


def in_turns(
    job: Callable[..., Tensor],
    keys: Keys,
    state: Tensor,
    beta: float | Tensor,
    bias: Tensor | None,
    recompute: bool = True,
) -> Tensor:
    """`job(state, beta, bias)`, for as many states at a time as have `SCORES_AT_ONCE` scores.

    With `recompute`, the backward pass works each turn's scores out again, and none are kept.
    """
    work = _batch_of(state, keys.rows) * state.shape[1] * keys.work
    count = state.shape[2]
    if not known(work * count > SCORES_AT_ONCE):
        return job(state, beta, bias)

    def turn(start: int, stop: int) -> list[float | Tensor | None]:
        return [
            part[:, :, start:stop] if isinstance(part, Tensor) and part.shape[2] == count else part
            for part in (state, beta, bias)
        ]

    recompute = recompute and torch.is_grad_enabled()
    if recompute and not torch.compiler.is_compiling():
        # The transforms of `torch.func` refuse a checkpoint. They show by wrapping a result.
        recompute = debug_unwrap(nothing := job(*turn(0, 0))) is nothing
    size = max(SCORES_AT_ONCE // work, 1)
    turns = [turn(start, start + size) for start in range(0, count, size)]
    return torch.cat(
        [checkpoint(job, *t, use_reentrant=False) if recompute else job(*t) for t in turns], 2
    )


def usual_dtype(tensor: Tensor) -> torch.dtype:
    """The dtype of a matrix product with this tensor, which autocast may lower."""
    device = tensor.device.type
    if tensor.dtype == torch.float64 or tensor.is_meta or not torch.is_autocast_enabled(device):
        return tensor.dtype
    return torch.get_autocast_dtype(device)


def worked_out(
    dtype: torch.dtype, job: Callable[..., Tensor], masks: Masks, *rows: Tensor
) -> Tensor:
    """`job(*rows, masks)` in this dtype, whatever autocast says."""
    if dtype == usual_dtype(rows[0]):
        return job(*rows, masks)
    with torch.autocast("cpu" if rows[0].is_meta else rows[0].device.type, enabled=False):
        return job(*each_once(lambda part: part.to(dtype), *rows), masks)


def _batch_of(state: Tensor, stored: Tensor) -> int:
    return stored.shape[0] if known(state.shape[0] == 1) else state.shape[0]


def _filled(rows: Tensor, batch: int, width: int) -> Tensor:
    if not known(rows.shape[-1] == width):
        rows = pad(rows, (0, width - rows.shape[-1]))
    if rows.stride(-1) != 1:
        rows = rows.contiguous()
    return rows.expand(batch, -1, -1, -1)
