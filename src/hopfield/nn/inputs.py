"""The tensors that users pass: their shapes, and their masks.

Every mask becomes a bias, which is added to the scores. A bias has the axes (batch, heads, states,
patterns), of which the first three may be 1, and it is -inf where a pattern is hidden. A mask of
floats is a bias already, as in PyTorch's attention.
"""

from collections.abc import Callable
from types import EllipsisType
from typing import NamedTuple

import torch
from torch import Tensor
from torch.func import debug_unwrap

from hopfield.core.errors import InputError


def known(condition: bool) -> bool:
    """Whether a condition on sizes surely holds, which ties no traced program to its sizes.

    It chooses between two ways to one result, so a program with free sizes takes the general way.
    """
    if not (torch.compiler.is_compiling() or isinstance(condition, torch.SymBool)):
        return bool(condition)
    # This loads SymPy, which only tracing needs.
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return statically_known_true(condition)


def is_readable(tensor: Tensor) -> bool:
    """Whether Python may branch on its values: nothing is tracing, transforming or recording it."""
    is_traced = torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    if torch.compiler.is_compiling() or is_traced or tensor.is_meta:
        return False
    is_recorded = tensor.is_cuda and torch.cuda.is_current_stream_capturing()
    return debug_unwrap(tensor) is tensor and not is_recorded


def check_shape(name: str, tensor: object, *wanted: int | str | EllipsisType) -> Tensor:
    """Refuse all but a tensor of floats of this shape. A word is any size, and ... any axes."""
    if not isinstance(tensor, Tensor):
        kind = type(tensor).__name__
        raise InputError(f"{name} must be a tensor, not {kind}; use torch.as_tensor({name})")
    if not tensor.is_floating_point():
        raise InputError(f"{name} must hold floats, not {tensor.dtype}; use {name}.float()")
    if tensor.is_nested:
        raise InputError(f"{name} is a nested tensor; pad it, and mark the padding with mask=")
    if wanted[0] is ...:
        wanted = (*tensor.shape[: 1 - len(wanted)], *wanted[1:])
    sizes = zip(tensor.shape, wanted, strict=False)
    if tensor.ndim != len(wanted) or not all(isinstance(b, str) or a == b for a, b in sizes):
        listed = str(wanted).replace("'", "")
        raise InputError(f"{name} has shape {tuple(tensor.shape)}, but must have shape {listed}")
    return tensor


def each_once(change: Callable[[Tensor], Tensor], *tensors: Tensor) -> list[Tensor]:
    """Each tensor after the change. One that comes twice is changed once, and stays one."""
    changed: list[Tensor] = []
    for tensor in tensors:
        twins = [new for old, new in zip(tensors, changed, strict=False) if old is tensor]
        changed.append(twins[0] if twins else change(tensor))
    return changed


def widened(tensor: Tensor) -> Tensor:
    """In float32 at least, for long sums."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


class Masks(NamedTuple):
    """`causal` is kept apart from the bias, since fused attention needs no matrix for it."""

    bias: Tensor | None = None
    causal: bool = False

    def in_one(self, state: Tensor, stored: Tensor) -> Tensor | None:
        """The bias, with later patterns hidden too if it is causal."""
        if not self.causal:
            return self.bias
        later = state.new_full((1, 1, state.shape[-2], stored.shape[-2]), -torch.inf).triu(1)
        return later if self.bias is None else later + self.bias


def as_bias(name: str, mask: Tensor, like: Tensor) -> Tensor:
    """A mask of any shape as a bias of that shape."""
    if not isinstance(mask, Tensor) or not (mask.dtype == torch.bool or mask.is_floating_point()):
        raise InputError(
            f"{name} must be a tensor of bools, with True for padding, "
            "or of floats to add to the scores"
        )
    if mask.dtype == torch.bool:
        return torch.where(mask, -torch.inf, like.new_zeros(()))
    return mask.to(like.dtype)


def masked(
    state: Tensor,
    stored: Tensor,
    values: Tensor,
    heads: int,
    mask: Tensor | None,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor, Tensor, Masks]:
    """A layer's inputs with their padding cleared, and its masks. One sample becomes a batch."""
    samples = (state if state.ndim == 3 else stored).shape[:-2]
    count, patterns, bias = state.shape[-2], stored.shape[-2], None
    if not samples:
        state, stored, values = each_once(lambda rows: rows[None], state, stored, values)
    batch = samples[0] if samples else 1
    if mask is not None:
        check_shape("mask", bias := as_bias("mask", mask, stored), *samples, patterns)
        bias = bias.view(batch, 1, 1, patterns)
    inputs = without_padding(state, stored, values, bias)
    if attn_mask is not None:
        pairs = as_bias("attn_mask", attn_mask, state)
        check_shape("attn_mask", pairs, *[batch * heads] * (pairs.ndim > 2), count, patterns)
        pairs = pairs[None, None] if pairs.ndim == 2 else torch.unflatten(pairs, 0, (batch, heads))
        bias = pairs if bias is None else pairs + bias
    return *inputs, Masks(bias, is_causal)


def opened(bias: Tensor) -> tuple[Tensor, Tensor]:
    """A bias that is safe to take a softmax over, and which states really see no pattern."""
    blind = bias.isneginf().all(-1, keepdim=True)
    return bias.masked_fill(blind, 0), blind


def without_padding(
    state: Tensor, stored: Tensor, values: Tensor, bias: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """Clear the padding, as a weight of 0 does not stop a NaN. One tensor in two roles stays one.

    A row that is also a state still gets its own output, so it is cleared only if it is not finite.
    """
    if bias is None:
        return state, stored, values
    padding = bias.isneginf().all(-2).mT
    if stored.ndim == 2:
        padding = padding.all(0)
    if state is stored:
        is_finite = stored.detach().norm(dim=-1, keepdim=True) < torch.inf
        cleared = stored.masked_fill(padding & ~is_finite, 0)
    else:
        cleared = stored.masked_fill(padding, 0)
    return (
        cleared if state is stored else state,
        cleared,
        cleared if values is stored else values.masked_fill(padding, 0),
    )
