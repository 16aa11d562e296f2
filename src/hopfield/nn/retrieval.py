"""The modern Hopfield network as two plain functions, with gradients and nothing to train."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from hopfield.core.errors import InputError
from hopfield.core.options import one_of, positive_number, whole_number
from hopfield.nn.heads import Job, Role
from hopfield.nn.inputs import (
    Masks,
    as_bias,
    check_broadcasts,
    check_floats,
    check_shape,
    each_once,
    opened,
    widened,
    without_padding,
    wrong_shape,
)
from hopfield.nn.scores import (
    SEPARATIONS,
    SIMILARITIES,
    Separation,
    Similarity,
    keys_of,
    smooth_maximum,
)
from hopfield.nn.update import Update, in_turns


def retrieve(
    state: Tensor,
    stored: Tensor,
    values: Tensor | None = None,
    *,
    beta: float | Tensor,
    steps: int = 1,
    similarity: Similarity = "dot",
    separation: Separation = "softmax",
    mask: Tensor | None = None,
) -> Tensor:
    """Move each state s toward the stored patterns x that it is like (Ramsauer et al. 2020).

        s <- sum over patterns of p x,      p = separation(beta similarity(x, s))

    These are the sweeps of `hf.ModernHopfield`. No full matrix of scores is built.

    Args:
        state: (..., states, features), or (features,) for one.
        stored: (..., patterns, features). Its leading axes broadcast with the state's.
        values: (..., patterns, any width), which the last step sums in place of the patterns.
        beta: the inverse temperature; a tensor may have one for each state.
        steps: the number of updates.
        similarity: "dot", "euclidean", "cosine" or "manhattan".
        separation: "softmax"; or "sparsemax" or "entmax15", which give far patterns no weight.
        mask: (..., patterns), or (..., states, patterns). True hides a pattern, and floats are
            added to the scores. A state that sees no pattern gives 0.

    Returns:
        The new states, or their values.

    Example:
        >>> stored = torch.tensor([[1.0, 1, -1, -1], [1, -1, 1, -1]])
        >>> nn.retrieve(torch.tensor([0.9, 0.7, 0, -1]), stored, beta=16)
        tensor([ 1.,  1., -1., -1.])
    """
    call = _read(state, stored, values, beta, mask)
    update = Update(
        call.beta,
        whole_number("steps", steps),
        one_of("similarity", similarity, SIMILARITIES),
        one_of("separation", separation, SEPARATIONS),
    )
    job = Job(Role(call.state), Role(call.stored), Role(call.values), 1, update, Masks(call.bias))
    return job.run().reshape(*call.shape, call.values.shape[-1])


def energy(
    state: Tensor,
    stored: Tensor,
    *,
    beta: float | Tensor,
    similarity: Similarity = "dot",
    separation: Separation = "softmax",
    mask: Tensor | None = None,
) -> Tensor:
    """The energy that `retrieve` descends, as `hf.ModernHopfield.energy` gives it. Under softmax:

        E = -log (mean over patterns of exp(beta similarity(x, s))) / beta

    Under "dot" it also has (|s|^2 + max |x|^2) / 2 (Ramsauer et al. 2020).

    Args:
        state, stored, beta, similarity, separation, mask: as in `retrieve`.

    Returns:
        One energy for each state, in float32 at least. It is 0 for one that sees no pattern.

    Example:
        >>> stored = torch.tensor([[1.0, 1, -1, -1], [1, -1, 1, -1]])
        >>> nn.energy(torch.tensor([[0.9, 0.7, 0, -1], [1, 1, -1, -1]]), stored, beta=16)
        tensor([0.5933, 0.0433])
    """
    one_of("similarity", similarity, SIMILARITIES)
    one_of("separation", separation, SEPARATIONS)
    call = _read(state, stored, None, beta, mask)
    if call.stored.shape[-2] == 0:
        raise InputError("stored has no patterns, so there is no energy; give at least one")
    state, stored = widened(call.state)[:, None], widened(call.stored).unsqueeze(-3)
    stored = stored if stored.ndim == 4 else stored[None]
    keys = keys_of(stored, similarity, call.bias)
    squares = stored.square().sum(-1).unsqueeze(-2)

    def energies(state: Tensor, beta: float | Tensor, bias: Tensor | None) -> Tensor:
        bias, blind = opened(state.new_zeros(stored.shape[-2]) if bias is None else bias)
        seen = bias > -torch.inf
        scores = keys.scores(state, beta) + bias
        top = smooth_maximum(scores, seen.sum(-1).to(scores.dtype), separation)
        found = -(top[..., None] / beta)[..., 0] - keys.common(state)
        if similarity == "dot":
            found = found + (state.square().sum(-1) + squares.where(seen, 0).amax(-1)) / 2
        return found.masked_fill(blind[..., 0], 0)

    return in_turns(energies, keys, state, call.beta, call.bias).reshape(call.shape)


class _Call(NamedTuple):
    """The arguments with one batch axis, which patterns that the whole batch shares do not have."""

    state: Tensor
    stored: Tensor
    values: Tensor
    beta: float | Tensor
    bias: Tensor | None
    shape: tuple[int, ...]
    """Of the result, without its features."""


def _read(
    state: Tensor, stored: Tensor, values: Tensor | None, beta: float | Tensor, mask: Tensor | None
) -> _Call:
    values = stored if values is None else values
    batch = _batch_of(state, stored, values)
    shape = (*batch, *state.shape[-2:-1])
    state = state if state.ndim > 1 else state[None]
    count, patterns = state.shape[-2], stored.shape[-2]

    def batched(tensor: Tensor) -> Tensor:
        last = tensor.shape[-2:]
        return tensor.expand(*batch, *last).reshape(math.prod(batch), *last)

    def beside_scores(tensor: Tensor) -> Tensor:
        return tensor[None, None] if tensor.ndim == 2 else batched(tensor)[:, None]

    if isinstance(beta, Tensor):
        check_broadcasts("beta", beta, shape)
        beta = beta.to(state)
        has_states_axis = beta.ndim > 0 and len(shape) > len(batch)
        beta = beside_scores(beta[..., None] if has_states_axis else beta[..., None, None])
    else:
        beta = positive_number("beta", beta)
    bias = None
    if mask is not None:
        bias = as_bias("mask", mask, state)
        is_for_each_state = bias.ndim > len(batch) + 1
        wanted = (*batch, count, patterns) if is_for_each_state else (*batch, patterns)
        if bias.ndim == 0 or bias.shape[-1] != patterns:
            raise wrong_shape("mask", bias, wanted)
        check_broadcasts("mask", bias, wanted)
        bias = beside_scores(bias if is_for_each_state else bias.unsqueeze(-2))
    if stored.ndim > 2 or values.ndim > 2:
        stored, values = each_once(batched, stored, values)
    return _Call(*without_padding(batched(state), stored, values, bias), beta, bias, shape)


def _batch_of(state: Tensor, stored: Tensor, values: Tensor) -> tuple[int, ...]:
    """The leading axes of tensors that fit together."""
    for name, tensor in ("state", state), ("stored", stored), ("values", values):
        check_floats(name, tensor)
        if tensor.dtype != state.dtype and not torch.is_autocast_enabled(state.device.type):
            raise InputError(
                f"state is {state.dtype}, but {name} is {tensor.dtype}; convert one with .to()"
            )
    check_shape("stored", stored, *stored.shape[:-2], "patterns", "features")
    check_shape("state", state, *state.shape[:-1], stored.shape[-1])
    check_shape("values", values, *values.shape[:-2], stored.shape[-2], "features")
    try:
        batches = state.shape[:-2], stored.shape[:-2], values.shape[:-2]
        return tuple(torch.broadcast_shapes(*batches))  # type: ignore[no-untyped-call]
    except RuntimeError:
        raise InputError(
            f"the batches differ: state has shape {tuple(state.shape)}, stored "
            f"{tuple(stored.shape)} and values {tuple(values.shape)}"
        ) from None
