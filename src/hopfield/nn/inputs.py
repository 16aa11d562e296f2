"""The tensors that users pass: their shapes, and their masks.

Every mask becomes a bias, which is added to the scores. A bias has the axes (batch, heads, states,
patterns), of which the first three may be 1, and it is -inf where a pattern is hidden. A mask of
floats is a bias already, as in PyTorch's attention.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from hopfield.core.errors import InputError


def known(condition: bool) -> bool:
    """Whether a condition on sizes surely holds. It is False where an export leaves them free.

    It chooses between two ways to one result, so an exported program takes the general way.
    """
    return isinstance(condition, bool) and condition


def check_floats(name: str, tensor: object) -> None:
    """Refuse all but a floating-point tensor."""
    if not isinstance(tensor, Tensor):
        kind = type(tensor).__name__
        raise InputError(f"{name} must be a tensor, not {kind}; use torch.as_tensor({name})")
    if not tensor.is_floating_point():
        raise InputError(f"{name} must hold floats, not {tensor.dtype}; use {name}.float()")


def check_shape(name: str, tensor: Tensor, *wanted: int | str) -> None:
    """Refuse all but a floating-point tensor of this shape, in which a word stands for any size."""
    check_floats(name, tensor)
    if not has_shape(tensor, wanted):
        raise wrong_shape(name, tensor, wanted)


def has_shape(tensor: Tensor, wanted: tuple[int | str, ...]) -> bool:
    return tensor.ndim == len(wanted) and all(
        isinstance(size, str) or found == size
        for found, size in zip(tensor.shape, wanted, strict=True)
    )


def wrong_shape(name: str, tensor: Tensor, *choices: tuple[int | str, ...]) -> InputError:
    listed = " or ".join(str(tuple(choice)).replace("'", "") for choice in choices)
    return InputError(f"{name} has shape {tuple(tensor.shape)}, but must have shape {listed}")


def check_broadcasts(name: str, tensor: Tensor, wanted: tuple[int, ...]) -> None:
    """Refuse a tensor that cannot be expanded to this shape."""
    sizes = zip(tensor.shape[::-1], wanted[::-1], strict=False)
    if tensor.ndim > len(wanted) or not all(found == size or found == 1 for found, size in sizes):
        raise wrong_shape(name, tensor, wanted)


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


def for_one_sample(mask: Tensor | None) -> Tensor | None:
    """With a batch axis. What is no tensor is left for `as_bias` to refuse."""
    return mask[None] if isinstance(mask, Tensor) else mask


def padding_bias(mask: Tensor | None, batch: int, stored: Tensor) -> Tensor | None:
    """The bias for a mask of (batch, patterns)."""
    if mask is None:
        return None
    bias, wanted = as_bias("mask", mask, stored), (batch, stored.shape[-2])
    if not has_shape(bias, wanted):
        raise wrong_shape("mask", bias, wanted)
    return bias.view(batch, 1, 1, wanted[1])


def with_pairs(
    bias: Tensor | None, mask: Tensor | None, shape: tuple[int, int, int, int], like: Tensor
) -> Tensor | None:
    """Add a mask of (states, patterns), or one such for each sample and head, to a bias."""
    if mask is None:
        return bias
    batch, heads, *pairs = shape
    added, choices = as_bias("attn_mask", mask, like), (tuple(pairs), (batch * heads, *pairs))
    if not any(has_shape(added, choice) for choice in choices):
        raise wrong_shape("attn_mask", added, *choices)
    added = added[None, None] if added.ndim == 2 else added.reshape(shape)
    return added if bias is None else added + bias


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
