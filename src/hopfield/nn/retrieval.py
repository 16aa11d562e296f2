"""The modern Hopfield network as two plain functions, with gradients and nothing to train."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from hopfield.core.errors import InputError
from hopfield.core.options import one_of, positive_number, whole_number
from hopfield.nn.heads import Job, Role
from hopfield.nn.inputs import Masks, as_bias, check_shape, each_once, widened, without_padding
from hopfield.nn.scores import SEPARATIONS, SIMILARITIES, Separation, Similarity
from hopfield.nn.update import Update, worked_out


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
    job, shape = _read(state, stored, values, mask, Update(beta, steps, similarity, separation))
    return job.run().reshape(*shape, job.values.rows.shape[-1])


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
    job, shape = _read(state, stored, None, mask, Update(beta, 1, similarity, separation))
    if stored.shape[-2] == 0:
        raise InputError("stored has no patterns, so there is no energy; give at least one")
    state, stored = widened(job.split(job.state)), widened(job.split(job.stored))
    return worked_out(state.dtype, job.update.energy, job.masks, state, stored).reshape(shape)


def _read(
    state: Tensor, stored: Tensor, values: Tensor | None, mask: Tensor | None, update: Update
) -> tuple[Job, tuple[int, ...]]:
    """The call with one batch axis, and the shape of its result without the features."""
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

    if isinstance(beta := update.beta, Tensor):
        beta = beta.to(state.device, torch.promote_types(state.dtype, torch.float32))
        check_shape("beta", beta, *_broadcast(beta.shape, shape))
        has_states_axis = beta.ndim > 0 and len(shape) > len(batch)
        beta = beside_scores(beta[..., None] if has_states_axis else beta[..., None, None])
    else:
        beta = positive_number("beta", beta)
    bias = None
    if mask is not None:
        bias = as_bias("mask", mask, state)
        is_for_each_state = bias.ndim > len(batch) + 1
        wanted = (*batch, count) if is_for_each_state else batch
        check_shape("mask", bias, *_broadcast(bias.shape[:-1], wanted), patterns)
        bias = beside_scores(bias if is_for_each_state else bias.unsqueeze(-2))
    if stored.ndim > 2 or values.ndim > 2:
        stored, values = each_once(batched, stored, values)
    one_of("similarity", update.similarity, SIMILARITIES)
    one_of("separation", update.separation, SEPARATIONS)
    update = replace(update, beta=beta, steps=whole_number("steps", update.steps))
    state, stored, values = without_padding(batched(state), stored, values, bias)
    return Job(Role(state), Role(stored), Role(values), 1, update, Masks(bias)), shape


def _broadcast(found: tuple[int, ...], wanted: tuple[int, ...]) -> list[int]:
    """The wanted shape, less the leading axes that are not found, and with any 1 that is."""
    return [1 if a == 1 else b for a, b in zip(found[::-1], wanted[::-1], strict=False)][::-1]


def _batch_of(state: Tensor, stored: Tensor, values: Tensor) -> tuple[int, ...]:
    """The leading axes of tensors that fit together."""
    check_shape("stored", stored, ..., "patterns", "features")
    check_shape("state", state, ..., stored.shape[-1])
    check_shape("values", values, ..., stored.shape[-2], "features")
    for name, dtype in ("stored", stored.dtype), ("values", values.dtype):
        if dtype != state.dtype and not torch.is_autocast_enabled(state.device.type):
            raise InputError(
                f"state is {state.dtype}, but {name} is {dtype}; convert one with .to()"
            )
    try:
        batches = state.shape[:-2], stored.shape[:-2], values.shape[:-2]
        return tuple(torch.broadcast_shapes(*batches))  # type: ignore[no-untyped-call]
    except RuntimeError:
        raise InputError(
            f"the batches differ: state has shape {tuple(state.shape)}, stored "
            f"{tuple(stored.shape)} and values {tuple(values.shape)}"
        ) from None
