"""Layers of hopfield-layers (the package `hflayers`), run by this package's update.

That package is never imported. A converted layer keeps its parameters under their old names, so a
checkpoint of either loads into the other.
"""

import copy
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.functional import dropout, layer_norm

from hopfield.core.errors import InputError
from hopfield.nn.heads import Affine, Job, Role
from hopfield.nn.inputs import Masks, check_shape, each_once, masked
from hopfield.nn.update import Update

_KINDS = ("Hopfield", "HopfieldPooling", "HopfieldLayer")
_ROLES = ("state_pattern", "stored_pattern", "pattern_projection")
_SIZES = ("input_size", "hidden_size", "output_size", "pattern_size", "quantity")
"""What models read from a layer to size the layers around it."""


def from_hflayers(module: Module) -> "Converted":
    """A faster twin of a layer of hopfield-layers, with copies of its parameters.

    A setting that it cannot honour, or in which the original is wrong, is refused by name.

    Args:
        module: a `Hopfield`, `HopfieldPooling` or `HopfieldLayer`, trained or not.

    Returns:
        A module that takes the same call, and gives the same output and gradients. It has
        `get_association_matrix` too, the sizes such as `output_size`, and the same `state_dict`.

    Example:
        >>> nn.from_hflayers(torch.nn.Linear(4, 4))
        Traceback (most recent call last):
        hopfield.core.errors.InputError: from_hflayers takes a Hopfield, ... not Linear
        >>> model.pooling = nn.from_hflayers(model.pooling)  # doctest: +SKIP
    """
    kind = type(module).__name__
    if kind not in _KINDS or not hasattr(module, "get_association_matrix"):
        raise InputError(
            "from_hflayers takes a Hopfield, HopfieldPooling or HopfieldLayer "
            f"of the package hflayers, not {kind}"
        )
    return Converted(module)


class Converted(Module):
    """What `from_hflayers` gives. `kind` names the class that it stands for."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.kind = type(module).__name__
        inner = getattr(module, "hopfield", module)
        core = inner.association_core
        _refuse_settings(self.kind, inner, core)
        # One copy of the whole keeps what is shared in it shared. Its parts become bare modules.
        vars(self).update(vars(copy.deepcopy(module)))
        for part in {self._inner, self._inner.association_core} - {self}:
            part.__class__ = Module
        self.batch_first: bool = inner.batch_first
        self.heads: int = core.num_heads
        self.beta = float(torch.as_tensor(inner.scaling, dtype=torch.float64).flatten()[0])
        self.steps: int = inner.update_steps_max + 1
        self.tolerance = float(inner.update_steps_eps)
        self.dropout: float = core.dropout
        self._is_static = core.query_as_static, core.key_as_static, core.value_as_static
        self._is_connected = core.value_as_connected and not core.key_as_static
        for name in (*_SIZES, *(f"{role}_dim" for role in _ROLES)):
            if hasattr(module, name):
                setattr(self, name, getattr(module, name))

    def forward(
        self,
        input: Tensor | tuple[Tensor, ...],
        stored_pattern_padding_mask: Tensor | None = None,
        association_mask: Tensor | None = None,
    ) -> Tensor:
        """The original's output, for the original's arguments."""
        output = self._job(input, stored_pattern_padding_mask, association_mask).run()
        if (out_proj := self._inner.association_core.out_proj) is not None:
            output = out_proj(output)
        if (activation := self._inner.association_activation) is not None:
            output = activation(output)
        if self.kind == "HopfieldPooling":
            return output.flatten(1)
        return output if self.batch_first else output.transpose(0, 1)

    def get_association_matrix(
        self,
        input: Tensor | tuple[Tensor, ...],
        stored_pattern_padding_mask: Tensor | None = None,
        association_mask: Tensor | None = None,
    ) -> Tensor:
        """The weights, as (batch, heads, states, patterns), with no gradient."""
        with torch.no_grad():
            return self._job(input, stored_pattern_padding_mask, association_mask).weights()

    def extra_repr(self) -> str:
        return f"{self.kind}, heads={self.heads}, beta={self.beta:g}, steps={self.steps}"

    @property
    def _inner(self) -> Any:
        return self if self.kind == "Hopfield" else self.hopfield

    def _job(self, given: Any, padding: Tensor | None, pairs: Tensor | None) -> Job:
        state, stored, values, masks = masked(*self._inputs(given), self.heads, padding, pairs)
        share = self.dropout if self.training else 0.0
        update = Update(self.beta, self.steps, dropout=share)
        if self.steps > 2:
            update = _StoppingUpdate(self.beta, self.steps, dropout=share, tolerance=self.tolerance)
        return Job(*self._roles(state, stored, values), self.heads, update, masks)

    def _inputs(self, given: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The state, the patterns and the values, with the batch first if they have one."""
        count = {"Hopfield": 3, "HopfieldPooling": 2, "HopfieldLayer": 1}[self.kind]
        parts = list(given) if isinstance(given, tuple) else [given] * count
        if len(parts) != count:
            raise InputError(f"input must be a tensor or a tuple of {count}, not of {len(parts)}")
        for part in parts:
            check_shape("input", part, "batch", "patterns", "features")
        if not self.batch_first:
            parts = each_once(lambda rows: rows.transpose(0, 1), *parts)
        own: Any = self
        if self.kind == "Hopfield":
            stored, state, values = parts
        elif self.kind == "HopfieldPooling":
            state, (stored, values) = own.pooling_weights.flatten(0, 1), parts
        else:
            targets = own.lookup_weights if own.target_weights is None else own.target_weights
            stored, values = each_once(lambda rows: rows.flatten(0, 1), own.lookup_weights, targets)
            state = parts[0]
        if self.kind == "Hopfield" and stored is not state:
            check_shape("stored_pattern", stored, state.shape[0], "patterns", "features")
        if values is not stored:
            check_shape("pattern_projection", values, *stored.shape[:-1], "features")
        return state, stored, values

    def _roles(self, state: Tensor, stored: Tensor, values: Tensor) -> tuple[Role, Role, Role]:
        core, roles = self._inner.association_core, []
        widths = core.embed_dim, core.kdim, core.vdim
        inputs = zip(_ROLES, (state, stored, values), widths, self._projections(), strict=True)
        for name, rows, width, projection in inputs:
            check_shape(name, rows, ..., "features" if projection is None else width)
            norm = getattr(self._inner, f"norm_{name}")
            roles.append(Role(rows if norm is None else norm(rows), projection))
        query, key, value = roles
        if query.projection is None and self.heads > 1:
            query = Role(query.rows.tile(self.heads))
        if self._is_connected:
            value = Role(Role(value.rows, key.projection).projected(), value.projection)
        if core.normalize_pattern:
            query, key = self._normalised_in_heads(query), self._normalised_in_heads(key)
        return query, key, value

    def _projections(self) -> list[Affine | None]:
        """Those of the roles that are not static lie one after another in `in_proj_weight`."""
        core = self._inner.association_core
        widths = core.virtual_hopfield_dim, core.virtual_hopfield_dim, core.virtual_pattern_dim
        sizes = [0 if fixed else size for size, fixed in zip(widths, self._is_static, strict=True)]
        weights = [core.q_proj_weight, core.k_proj_weight, core.v_proj_weight]
        if core.in_proj_weight is not None:
            weights = core.in_proj_weight.split(sizes)
        biases = [None] * 3
        if core.in_proj_bias is not None:
            # Static values have a bias too, which is never used.
            biases = core.in_proj_bias.split([*sizes[:2], widths[2]])
        return [Affine(weights[i], biases[i]) if sizes[i] else None for i in range(3)]

    def _normalised_in_heads(self, role: Role) -> Role:
        core = self._inner.association_core
        rows = torch.unflatten(role.projected(), -1, (self.heads, -1))
        settings = core.p_norm_weight, core.p_norm_bias, core.normalize_pattern_eps
        return Role(layer_norm(rows, rows.shape[-1:], *settings).flatten(-2))


@dataclass(frozen=True)
class _StoppingUpdate(Update):
    """The original's rule: a head stops once its weights change by little in every sample."""

    tolerance: float = 0.0

    is_rowwise: ClassVar[bool] = False

    def _run(self, masks: Masks, state: Tensor, stored: Tensor, *values: Tensor) -> Tensor:
        weights = self.weigh((state * self.beta) @ stored.mT, masks.bias)
        is_moving = state.new_ones((state.shape[1], 1, 1), dtype=torch.bool)
        for _ in range(self.steps - 1):
            # A head that has stopped keeps its state, and so gets the same weights again.
            state = torch.where(is_moving, weights @ stored, state)
            before, weights = weights, self.weigh((state * self.beta) @ stored.mT, masks.bias)
            change = torch.linalg.matrix_norm(weights.detach() - before.detach(), keepdim=True)
            is_moving = is_moving & (change.amax(0) > self.tolerance)
        return dropout(weights, self.dropout) @ values[0] if values else weights


def _refuse_settings(kind: str, inner: Any, core: Any) -> None:
    def refuse(setting: str, reason: str) -> None:
        raise InputError(f"cannot convert a {kind} with {setting}: {reason}")

    static = {
        # Pooling's states are the same for all samples, so mixing them up does no harm.
        "state_pattern": core.query_as_static and kind != "HopfieldPooling",
        "stored_pattern": core.key_as_static,
        "pattern_projection": core.value_as_static
        and not (core.value_as_connected and not core.key_as_static),
    }
    for role, is_static in static.items():
        if is_static and core.num_heads > 1:
            refuse(
                f"{role}_as_static and num_heads={core.num_heads}",
                "the original mixes the samples of a batch; use project=False in a new layer",
            )
    if kind == "HopfieldPooling" and not inner.batch_first:
        refuse("batch_first=False", "the original merges the batch; put the batch first")
    if core.bias_k is not None or core.bias_v is not None:
        refuse("concat_bias_pattern", "the original ignores it; leave it out")
    if core.add_zero_attn:
        refuse("add_zero_association", "these layers add no pattern of their own")
    if isinstance(scaling := inner.scaling, Tensor):
        if scaling.requires_grad:
            refuse("a learned scaling", "use learn_beta=True in a new layer")
        if (scaling != scaling.flatten()[0]).any():
            refuse(
                "a scaling for each head",
                "the original scales the wrong axes; use beta=[...] in a new layer",
            )
    if not isinstance(inner.update_steps_max, int) or inner.update_steps_max < 0:
        refuse(f"update_steps_max={inner.update_steps_max}", "give one whole number from 0 up")
    if isinstance(inner.update_steps_eps, Tensor):
        refuse("an update_steps_eps for each head", "give one number")
