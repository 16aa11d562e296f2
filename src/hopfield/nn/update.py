"""The modern Hopfield update (Ramsauer et al. 2020), on tensors of (batch, heads, rows, features).

    p = separation(beta similarity(x, s) + bias)        s <- sum over patterns of p x

The last step sums the values in place of the patterns. A state that sees no pattern gives 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.nn.functional import dropout, pad, scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from hopfield.nn.inputs import Masks, each_once, known, opened, widened
from hopfield.nn.scores import Keys, Separation, Similarity, directions, keys_of, lengths, separate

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
    separation: Separation = "softmax"
    dropout: float = 0.0

    is_rowwise: ClassVar[bool] = True
    """Whether each state runs by itself, so that the states may be regrouped."""

    def run(self, state: Tensor, stored: Tensor, values: Tensor, masks: Masks) -> Tensor:
        """What the last step retrieves."""
        if self._could_overflow(state):
            return _in_float32(self.run, masks, state, stored, values)
        keys = keys_of(stored, self.similarity, masks.bias)
        state = self._before_last(state, keys, stored, masks)
        return self._step(state, keys, stored, values, masks)

    def weights(self, state: Tensor, stored: Tensor, masks: Masks) -> Tensor:
        """The last step's weights, before dropout."""
        if self._could_overflow(state):
            return _in_float32(self.weights, masks, state, stored)
        keys = keys_of(stored, self.similarity, masks.bias)
        state = self._before_last(state, keys, stored, masks)
        return self.weigh(keys.scores(state, self.beta), masks.in_one(state, stored))

    def weigh(self, scores: Tensor, bias: Tensor | None) -> Tensor:
        if bias is None:
            return separate(scores, self.separation)
        bias, blind = opened(bias)
        return separate(scores + bias, self.separation).masked_fill(blind, 0)

    def dropped(self, weights: Tensor) -> Tensor:
        return dropout(weights, self.dropout) if self.dropout else weights

    def _could_overflow(self, state: Tensor) -> bool:
        """The keys of "euclidean" hold squared lengths, which float16 has only up to 256^2."""
        if self.similarity != "euclidean" or state.dtype == torch.float64 or state.is_meta:
            return False
        device = state.device.type
        is_cast = torch.is_autocast_enabled(device)
        return (torch.get_autocast_dtype(device) if is_cast else state.dtype) == torch.float16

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
        if self.separation != "softmax" or self.similarity == "manhattan":
            return False
        if known(state.numel() == 0) or known(stored.numel() == 0):
            return False
        if state.device.type == "cpu":
            return not self.dropout
        # A GPU's kernel shares its work out by states, so a few would leave most of it idle.
        states = _batch_of(state, stored) * state.shape[1] * state.shape[2]
        is_narrow = known(states <= _FEW_STATES) and known(stored.shape[2] >= _MANY_PATTERNS)
        return state.dtype != torch.float64 and not is_narrow

    def _fused(self, state: Tensor, keys: Keys, values: Tensor, masks: Masks) -> Tensor:
        query, scale = keys.query(state), self.beta
        if isinstance(scale, Tensor):
            query, scale = query * scale, 1.0
        bias = None if masks.bias is None else masks.in_one(state, keys.rows)
        bias, blind = (None, None) if bias is None else opened(bias)
        # The kernels want one batch size, and one width that is a multiple of 8.
        width = -(-max(query.shape[-1], values.shape[-1]) // 8) * 8
        batch = _batch_of(query, values)
        query, rows, padded = (_filled(part, batch, width) for part in (query, keys.rows, values))
        causal = masks.causal and bias is None
        mean = scaled_dot_product_attention(
            query, rows, padded, bias, self.dropout, causal, scale=scale
        )
        if width != values.shape[-1]:
            mean = mean[..., : values.shape[-1]]
        return mean if blind is None else torch.where(blind, 0, mean)

    def _in_turns(self, state: Tensor, keys: Keys, values: Tensor, masks: Masks) -> Tensor:
        def blend(state: Tensor, beta: float | Tensor, bias: Tensor | None) -> Tensor:
            if bias is None:
                return self.dropped(separate(keys.scores(state, beta), self.separation)) @ values
            bias, blind = opened(bias)
            weights = separate(keys.scores(state, beta) + bias, self.separation)
            return (self.dropped(weights) @ values).masked_fill(blind, 0)

        bias = masks.in_one(state, values)
        return in_turns(blend, keys, state, self.beta, bias, recompute=not self.dropout)


def in_turns(
    job: Callable[[Tensor, float | Tensor, Tensor | None], Tensor],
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
    # `torch.func.grad` refuses a checkpoint.
    is_transformed = not is_compiling() and torch._C._are_functorch_transforms_active()
    size, results = max(SCORES_AT_ONCE // work, 1), []
    for start in range(0, count, size):
        turn = [
            part[:, :, start : start + size]
            if isinstance(part, Tensor) and part.shape[2] == count
            else part
            for part in (state, beta, bias)
        ]
        if recompute and torch.is_grad_enabled() and not is_transformed:
            results.append(checkpoint(job, *turn, use_reentrant=False))
        else:
            results.append(job(*turn))  # type: ignore[arg-type]
    return torch.cat(results, 2)


def _in_float32(job: Callable[..., Tensor], masks: Masks, *inputs: Tensor) -> Tensor:
    """`job(*inputs, masks)`, worked out in float32 and given in float16."""
    masks = Masks(None if masks.bias is None else widened(masks.bias), masks.causal)
    with torch.autocast(inputs[0].device.type, enabled=False):
        return job(*each_once(widened, *inputs), masks).half()


def _batch_of(state: Tensor, stored: Tensor) -> int:
    return stored.shape[0] if known(state.shape[0] == 1) else state.shape[0]


def _filled(rows: Tensor, batch: int, width: int) -> Tensor:
    if rows.shape[-1] != width:
        rows = pad(rows, (0, width - rows.shape[-1]))
    if rows.stride(-1) != 1:
        rows = rows.contiguous()
    return rows if known(rows.shape[0] == batch) else rows.expand(batch, -1, -1, -1)
