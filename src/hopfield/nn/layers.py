"""The three layers, which differ in where their states and their patterns come from."""

from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import torch
from torch import Tensor
from torch.nn import Identity, Parameter

from hopfield.core.errors import InputError
from hopfield.core.options import known_options, whole_number
from hopfield.nn.base import Layer, Options, placement, size_or
from hopfield.nn.heads import Job
from hopfield.nn.inputs import check_shape, masked

if TYPE_CHECKING:
    from hopfield.memory.modern import ModernHopfield


class _NotPlain(Identity):
    """In eval, PyTorch's encoders run their own attention unless a weight is no plain tensor.

    They read `out_proj.weight` too, so this also stands in for a missing projection.
    """

    weight = bias = None

    @classmethod
    def __torch_function__(cls, *_: Any, **__: Any) -> Any:
        return NotImplemented


class Association(Layer):
    """Each state retrieves from a set of stored patterns (Ramsauer et al. 2020).

    The inputs are normalised and projected into each head, `retrieve` runs there, and the heads'
    results are projected to the output. One step of it is a Transformer's attention, and it can be
    the `self_attn` or `multihead_attn` of PyTorch's Transformer layers.

    Args:
        dim: the states' features.
        heads: the number of retrievals that run side by side.
        stored_dim: the patterns' features; `dim` by default.
        values_dim: the values' features; `stored_dim` by default.
        beta: the inverse temperature, or one for each head. The default is c / head_dim, or c under
            "cosine". c is sqrt(head_dim), or 1 for widened patterns. With projections and several
            steps it is at most 4 under "softmax", 1 under "entmax15" and 0.5 under "sparsemax".
            `math.inf` gives all the weight to the best pattern.
        learn_beta: True trains each head's beta.
        steps, similarity, separation: as in `retrieve`.
        dropout: the share of the last step's weights that is dropped in training.
        norm: whether each input row gets mean 0 and variance 1; the same as `project` by default.
        project: False has no projections, and shares the features out among the heads.
        widen: whether an input of fewer than 32 features first goes through a ReLU layer of 64,
            which lets one head look for several kinds of pattern. Not with project=False.
        bias: False leaves the biases out.
        head_dim: a head's features; dim / heads by default, but at least 16 and 64 / heads.
        value_head_dim: a head's features for the values; `head_dim` by default.
        out_dim: the output's features; `dim` by default.
        device, dtype: of the parameters.

    Example:
        >>> layer = nn.Association(32, heads=4, stored_dim=20)
        >>> layer(torch.randn(8, 5, 32), torch.randn(8, 100, 20)).shape
        torch.Size([8, 5, 32])
    """

    # What PyTorch's Transformer layers read from their attention.
    batch_first = True
    in_proj_weight = _NotPlain()
    in_proj_bias = None
    _qkv_same_embed_dim = False

    @known_options
    def __init__(
        self,
        dim: int,
        heads: int = 1,
        *,
        stored_dim: int | None = None,
        values_dim: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        dim = whole_number("dim", dim)
        stored_dim = size_or("stored_dim", stored_dim, dim)
        values_dim = size_or("values_dim", values_dim, stored_dim)
        super().__init__(dim, stored_dim, values_dim, heads, **options)
        if self.out_proj is None:
            self.out_proj = _NotPlain()  # type: ignore[assignment]
        self.reset_parameters()

    def forward(
        self,
        state: Tensor,
        stored: Tensor | None = None,
        values: Tensor | None = None,
        mask: Tensor | None = None,
        *,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
        key_padding_mask: Tensor | None = None,
        need_weights: bool | None = None,
    ) -> Any:
        """Retrieve for each state. Every argument may also come without its batch axis.

        Args:
            state: (batch, states, dim).
            stored: (batch, patterns, stored_dim); the states by default.
            values: (batch, patterns, values_dim); the patterns by default.
            mask: (batch, patterns), True for padding. Floats, in any mask, add to the scores.
            attn_mask: (states, patterns) or (batch * heads, states, patterns); True forbids a pair.
            is_causal: True lets state i see the patterns up to i only.
            key_padding_mask: PyTorch's name for `mask`.
            need_weights: if given, the result is a pair, as from `torch.nn.MultiheadAttention`:
                the output, and the heads' mean weights or None.

        Returns:
            (batch, states, out_dim).
        """
        if mask is not None and key_padding_mask is not None:
            raise InputError("mask= and key_padding_mask= are the same thing; give only one")
        mask = key_padding_mask if mask is None else mask
        is_encoding = state is stored is values and mask is None and need_weights is False
        if is_encoding and isinstance(state, Tensor) and state.is_nested:
            # In eval, PyTorch's encoder takes the padding out, and hands on a nested tensor.
            each = partial(self.forward, attn_mask=attn_mask, is_causal=is_causal)
            return torch.nested.as_nested_tensor([each(rows) for rows in state.unbind()]), None
        inputs = self._inputs(state, stored, values)
        check_shape("values", inputs[2], *inputs[1].shape[:-1], self.values_dim)
        job = self._job(*masked(*inputs, self.heads, mask, attn_mask, is_causal))
        output = self._output(job)
        output = output if state.ndim == 3 else output[0]
        if need_weights is None:
            return output
        if not need_weights:
            return output, None
        weights = job.weights().mean(1)
        return output, weights if state.ndim == 3 else weights[0]

    def weights(
        self,
        state: Tensor,
        stored: Tensor | None = None,
        values: Tensor | None = None,
        mask: Tensor | None = None,
        *,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        """Who attends to what in the last step, with gradients and before dropout.

        The arguments are those of `forward`, and `values` may be left out.

        Returns:
            (batch, heads, states, patterns).
        """
        inputs = self._inputs(state, stored, None)
        weights = self._job(*masked(*inputs, self.heads, mask, attn_mask, is_causal)).weights()
        return weights if state.ndim == 3 else weights[0]

    def _inputs(
        self, state: Tensor, stored: Tensor | None, values: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        stored = state if stored is None else stored
        axes = ["batch"] * (getattr(state, "ndim", 3) != 2)
        check_shape("state", state, *axes, "states", self.dim)
        check_shape("stored", stored, *state.shape[:-2], "patterns", self.stored_dim)
        return state, stored, stored if values is None else values


class Pooling(Layer):
    """Learned states retrieve from a bag of any size, in any order (Ramsauer et al. 2020).

    It turns a set into one vector, as multiple-instance learning needs. Each head of each query
    can look for one kind of instance.

    Args:
        dim: the instances' features.
        heads: the number of retrievals that run side by side.
        queries: the number of learned states, which are kept as `layer.queries`.
        values_dim: the features of separate values; `dim` by default.
        options: `beta`, `steps`, `dropout`, `out_dim` and the rest, as in `Association`.

    Example:
        >>> layer = nn.Pooling(32, heads=4, queries=2)
        >>> layer(torch.randn(8, 100, 32)).shape
        torch.Size([8, 64])
    """

    _drawn = ("queries",)

    @known_options
    def __init__(
        self,
        dim: int,
        heads: int = 1,
        queries: int = 1,
        *,
        values_dim: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        dim = whole_number("dim", dim)
        super().__init__(None, dim, size_or("values_dim", values_dim, dim), heads, **options)
        shape = whole_number("queries", queries), self.heads * self.head_dim
        self.queries = Parameter(torch.empty(shape, **placement(options)))
        self.reset_parameters()

    def forward(
        self, bag: Tensor, mask: Tensor | None = None, *, values: Tensor | None = None
    ) -> Tensor:
        """Pool each bag. Every argument may also come without its batch axis.

        Args:
            bag: (batch, instances, dim).
            mask: (batch, instances), True for padding. An empty bag gives the output's bias.
            values: (batch, instances, values_dim), to be pooled in place of the instances.

        Returns:
            (batch, queries * out_dim).
        """
        pooled = self._output(self._read(bag, mask, bag if values is None else values))
        return pooled.flatten(bag.ndim - 2)

    def weights(self, bag: Tensor, mask: Tensor | None = None) -> Tensor:
        """Which instances each query attends to, with gradients and before dropout.

        The arguments are those of `forward`.

        Returns:
            (batch, heads, queries, instances).
        """
        weights = self._read(bag, mask, None).weights()
        return weights if bag.ndim == 3 else weights[0]

    def _read(self, bag: Tensor, mask: Tensor | None, values: Tensor | None) -> Job:
        axes = ["batch"] * (getattr(bag, "ndim", 3) != 2)
        check_shape("bag", bag, *axes, "instances", self.dim)
        if values is not None:
            check_shape("values", values, *bag.shape[:-1], self.values_dim)
        values = bag if values is None else values
        return self._job(*masked(self.queries, bag, values, self.heads, mask))


class Lookup(Layer):
    """Each state retrieves from patterns that the layer holds and learns (Ramsauer et al. 2020).

    They are `layer.patterns` and `layer.values`; `requires_grad_(False)` holds either fixed.

    Args:
        dim: the states' features.
        patterns: how many to draw at random, or a tensor of (patterns, features) to start from.
            The layer then has that tensor's device and dtype, unless it is given its own.
        heads: the number of retrievals that run side by side.
        values: what the patterns stand for: a width to draw at random, or a tensor of
            (patterns, width). By default they stand for themselves.
        options: `beta`, `steps`, `dropout`, `out_dim` and the rest, as in `Association`.

    Example:
        >>> layer = nn.Lookup(32, patterns=500, heads=4)
        >>> layer(torch.randn(8, 32)).shape
        torch.Size([8, 32])
    """

    column_means: Tensor | None
    column_deviations: Tensor | None

    @known_options
    def __init__(
        self,
        dim: int,
        patterns: int | Tensor,
        heads: int = 1,
        *,
        values: int | Tensor | None = None,
        **options: Unpack[Options],
    ) -> None:
        dim = whole_number("dim", dim)
        if hasattr(patterns, "__len__"):
            given = check_shape("patterns", patterns, "patterns", "features")
            if options.get("device") is None:
                options["device"] = given.device
            options["dtype"] = options.get("dtype") or given.dtype
            count, width = given.shape
        else:
            count, width = whole_number("patterns", patterns), dim
        if hasattr(values, "__len__"):
            values_dim = check_shape("values", values, count, "features").shape[1]
        else:
            values_dim = size_or("values", values, width)
        super().__init__(dim, width, values_dim, heads, **options)

        def parameter(start: int | Tensor, width: int) -> Parameter:
            rows = torch.empty(count, width, **placement(options))
            return Parameter(rows.copy_(start.detach()) if isinstance(start, Tensor) else rows)

        self.patterns = parameter(patterns, width)
        self.values = None if values is None else parameter(values, values_dim)
        self.register_buffer("column_means", None)
        self.register_buffer("column_deviations", None)
        starts = {"patterns": patterns, "values": values}
        self._drawn = [name for name in starts if not isinstance(starts[name], Tensor | None)]
        self.reset_parameters()

    @classmethod
    @known_options
    def from_memory(cls, memory: "ModernHopfield", **options: Unpack[Options]) -> Self:
        """A trainable layer that starts as one sweep of a memory's recall, on flat states.

        Args:
            memory: an `hf.ModernHopfield`, whose patterns and settings the layer takes.
                With no beta, the layer's is infinite: it gives the nearest pattern. One that
                is to be learned starts at the median that the first 256 patterns get as probes.
                If it scales its columns, the layer holds the patterns in standard deviations,
                and still takes and gives states in the columns' own units.
            options: as in `Association`, such as `steps`, `beta` or `dtype`.

        Returns:
            A `Lookup` with no norms or projections, in PyTorch's default dtype.

        Example:
            >>> memory = hf.ModernHopfield([[0.4, 0.1, 0.1], [0.9, 0.9, 0.8]])
            >>> nn.Lookup.from_memory(memory)(torch.tensor([0.35, 0.2, 0.15])).detach()
            tensor([0.4000, 0.1000, 0.1000])
        """
        if getattr(memory, "model", None) != "modern":
            raise InputError(
                f"from_memory takes an hf.ModernHopfield, not {type(memory).__name__}; "
                "make one with hf.ModernHopfield(patterns)"
            )
        options.setdefault("similarity", memory.similarity)
        options.setdefault("separation", memory.separation)
        options.setdefault("project", False)
        rows = torch.tensor(np.asarray(memory.patterns), dtype=torch.float64).flatten(1)
        columns = _columns(rows) if memory.scale == "columns" else None
        rows = rows if columns is None else _standardised(rows, *columns)
        rows = rows.to(options.get("dtype") or torch.get_default_dtype())
        if options.get("beta") is None:
            options["beta"] = memory.beta or torch.inf
            if memory.beta is None and options.get("learn_beta"):
                options["beta"] = np.median(memory.recall(np.asarray(memory.patterns)[:256]).beta)
        layer = cls(rows.shape[1], rows, **options)
        if columns is not None:
            layer.column_means, layer.column_deviations = (c.to(layer.patterns) for c in columns)
        return layer

    def forward(self, state: Tensor, mask: Tensor | None = None) -> Tensor:
        """Retrieve for each state.

        Args:
            state: (batch, ..., dim), or (dim,) for one.
            mask: (batch, patterns). True hides a pattern from a sample, such as the sample itself.

        Returns:
            (batch, ..., out_dim).
        """
        output = self._output(self._read(state, mask)).reshape(*state.shape[:-1], self.out_dim)
        if self.column_means is None or self.column_deviations is None or self.out_proj is not None:
            return output
        return output * self.column_deviations + self.column_means

    def weights(self, state: Tensor, mask: Tensor | None = None) -> Tensor:
        """Which patterns each state attends to, with gradients and before dropout.

        The arguments are those of `forward`.

        Returns:
            (batch, heads, ..., patterns).
        """
        weights = self._read(state, mask).weights()
        batch, rest = state.shape[:-1][:1], state.shape[1:-1]
        return weights.reshape(*batch, self.heads, *rest, len(self.patterns))

    def _read(self, state: Tensor, mask: Tensor | None) -> Job:
        check_shape("state", state, ..., self.dim)
        if self.column_means is not None and self.column_deviations is not None:
            state = _standardised(state, self.column_means, self.column_deviations)
        state = state.unsqueeze(-2) if state.ndim < 3 else state.flatten(1, -2)
        values = self.patterns if self.values is None else self.values
        return self._job(*masked(state, self.patterns, values, self.heads, mask))


def _columns(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each column's mean and deviation. That is 0 for one that varies by rounding alone."""
    low, high = rows.aminmax(dim=0)
    varies = high - low > 4 * torch.finfo(rows.dtype).eps * rows.abs().amax(0)
    return rows.mean(0), rows.std(0, correction=0) * varies


def _standardised(rows: Tensor, means: Tensor, deviations: Tensor) -> Tensor:
    """A constant column tells no pattern from another, so it becomes 0."""
    return (rows - means) / deviations.where(deviations > 0, torch.inf)
