"""From the inputs into the heads, through the update and back, in the cheapest order.

Inputs are (batch, rows, features), or (rows, features) if the whole batch shares them. Shared
patterns are projected once, and the whole batch's states meet them as one set. With few states the
projections are folded into the update, and the patterns are never projected:

    q'(W x) = (W'q)'x               the keys' projection goes into the query
    sum of p (W x) = W sum of p x   and the values' projection comes after the mean
"""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import Linear, Module
from torch.nn.functional import dropout, linear

from hopfield.nn.inputs import Masks, known
from hopfield.nn.update import Update, usual_dtype, worked_out


class Projection(Linear):
    """A `Linear` that may be folded and never called, unless it has been given a hook."""

    is_hooked = False

    def register_forward_hook(self, *args: Any, **kwargs: Any) -> Any:
        self.is_hooked = True
        return super().register_forward_hook(*args, **kwargs)

    def register_forward_pre_hook(self, *args: Any, **kwargs: Any) -> Any:
        self.is_hooked = True
        return super().register_forward_pre_hook(*args, **kwargs)


class Affine(NamedTuple):
    """The weights of a linear map."""

    weight: Tensor
    bias: Tensor | None

    def __call__(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)


class Role(NamedTuple):
    """An input and its way into the heads."""

    rows: Tensor
    projection: Linear | Affine | None = None

    @property
    def affine(self) -> Affine | None:
        """The projection's weights, unless an adapter or a hook needs it to be called."""
        found = self.projection
        if not isinstance(found, Module):
            return found
        is_plain = type(found) is Projection and not found.is_hooked
        return Affine(found.weight, found.bias) if is_plain else None

    def projected(self) -> Tensor:
        return self.rows if self.projection is None else self.projection(self.rows)


class Job(NamedTuple):
    """One call of a layer."""

    state: Role
    stored: Role
    values: Role
    heads: int
    update: Update
    masks: Masks

    def run(self) -> Tensor:
        """What the heads retrieve, side by side: (batch, states, heads x features)."""
        if self._is_better_as_one_sample():
            shape = self.state.rows.shape[:2]
            return torch.unflatten(self._as_one_sample()._retrieved().squeeze(0), 0, shape)
        return self._retrieved()

    def weights(self) -> Tensor:
        """The last step's weights: (batch, heads, states, patterns)."""
        return self.update.run(self.masks, self.split(self.state), self.split(self.stored))

    def _is_better_as_one_sample(self) -> bool:
        state, stored, bias = self.state.rows, self.stored.rows, self.masks.bias
        if stored.ndim == 3 or state.ndim == 2 or not self.update.is_rowwise:
            return False
        # A sample's mask is then repeated for each of its states, which could be a full matrix.
        return (
            bias is None
            or known(bias.shape[0] == 1)
            or not known(state.shape[1] > 2 * stored.shape[1])
        )

    def _as_one_sample(self) -> "Job":
        batch, count, _ = self.state.rows.shape

        def merged(tensor: Tensor) -> Tensor:
            if known(tensor.shape[0] == 1) and known(tensor.shape[2] == 1):
                return tensor
            return tensor.expand(batch, -1, count, -1).transpose(0, 1).flatten(1, 2)[None]

        update, bias = self.update, self.masks.in_one(self.state.rows, self.stored.rows)
        if isinstance(update.beta, Tensor):
            update = replace(update, beta=merged(update.beta))
        state = Role(self.state.rows.flatten(0, 1), self.state.projection)
        masks = Masks(None if bias is None else merged(bias))
        return Job(state, self.stored, self.values, self.heads, update, masks)

    def _retrieved(self) -> Tensor:
        if self._is_cheaper_folded():
            state = self.state.projected()
            inputs = self.masks, state, self.stored.rows, self.values.rows
            found = worked_out(self.update.precision(state), self._folded, *inputs)
            return found.to(usual_dtype(state))
        state, stored = self.split(self.state), self.split(self.stored)
        is_plain = self.stored.projection is None and self.values.projection is None
        is_same = is_plain and self.stored.rows is self.values.rows
        values = stored if is_same else self.split(self.values)
        return self.update.run(self.masks, state, stored, values).transpose(1, 2).flatten(2)

    def split(self, role: Role) -> Tensor:
        """A role's projected rows, as (batch, heads, rows, features)."""
        rows = role.projected()
        batch = 1 if rows.ndim == 2 else rows.shape[0]
        shape = batch, rows.shape[-2], self.heads, rows.shape[-1] // self.heads
        return rows.reshape(shape).transpose(1, 2)

    def _is_cheaper_folded(self) -> bool:
        is_linear = self.update.similarity == "dot" and self.update.is_rowwise
        if not is_linear or (to_keys := self.stored.affine) is None or self.values.affine is None:
            return False
        count, (keys_width, width) = self.state.rows.shape[-2], to_keys.weight.shape
        passes, head_width = count * self.update.steps, keys_width // self.heads
        return (
            known(passes * width < (width + passes) * head_width)
            # The scores are kept, so they must not outgrow the patterns by much.
            and known(self.heads * count <= 2 * width)
            and not known(count >= self.stored.rows.shape[-2])
            and not known(count == 0)
        )

    def _folded(self, masks: Masks, state: Tensor, stored: Tensor, values: Tensor) -> Tensor:
        """What the heads retrieve under "dot", from projected states and unprojected patterns."""
        heads, update, count = self.heads, self.update, state.shape[-2]
        to_keys, to_values = self.stored.affine, self.values.affine
        assert to_keys is not None and to_values is not None

        def regrouped(rows: Tensor) -> Tensor:
            """Rows meet the projections by head and the patterns by sample; this swaps the two."""
            return rows.transpose(0, 1).flatten(1, 2)

        def projected_mean(weights: Tensor, rows: Tensor, projection: Affine) -> Tensor:
            mean = (weights.flatten(1, 2) @ rows).view(-1, heads, count, rows.shape[-1])
            matrices = projection.weight.view(heads, -1, rows.shape[-1]).to(state.dtype)
            mean = torch.bmm(regrouped(mean), matrices.mT)
            if projection.bias is None:
                return mean
            # After dropout, or with no pattern in sight, the weights do not add up to 1.
            totals = regrouped(weights.sum(-1, keepdim=True))
            return torch.addcmul(mean, totals, projection.bias.view(heads, 1, -1))

        bias, width = masks.in_one(state, stored), stored.shape[-1]
        beta = update.beta.view(-1, 1, 1) if isinstance(update.beta, Tensor) else update.beta
        from_keys = to_keys.weight.view(heads, -1, width).to(state.dtype)
        state = state.reshape(-1, heads, from_keys.shape[1]).transpose(0, 1)
        if to_keys.bias is not None:
            # It moves no weight in one step. Its gradient should then be 0, and not missing.
            state = state.add(to_keys.bias.view(heads, 1, -1), alpha=0)
        for steps_left in reversed(range(update.steps)):
            queries = torch.bmm(state * beta, from_keys).view(heads, -1, count, width)
            scores = regrouped(queries) @ stored.mT
            weights = update.weigh(torch.unflatten(scores, 1, (heads, count)), bias)
            if steps_left:
                state = projected_mean(weights, stored, to_keys)
        mean = projected_mean(dropout(weights, update.dropout), values, to_values)
        return mean.transpose(0, 1).reshape(-1, count, to_values.weight.shape[0])
