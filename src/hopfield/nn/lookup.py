"""The layer that holds its own patterns."""

from typing import TYPE_CHECKING, Self, Unpack

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter, init

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.options import known_options, whole_number
from hopfield.nn.heads import Job
from hopfield.nn.layer import Layer, Options
from hopfield.nn.masks import Masks, for_one_sample, padding_bias
from hopfield.nn.shapes import check_floats, check_shape, widened
from hopfield.nn.similarities import keys_of

if TYPE_CHECKING:
    from hopfield.memory.modern import ModernHopfield

_PATTERNS_THAT_SET_BETA = 256
_HARMLESS_ROUNDING = 0.01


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
        device, dtype = options.get("device"), options.get("dtype")
        if hasattr(patterns, "__len__"):
            check_shape("patterns", patterns, "patterns", "features")  # type: ignore[arg-type]
        if isinstance(patterns, Tensor):
            device = options["device"] = patterns.device if device is None else device
            dtype = options["dtype"] = dtype or patterns.dtype
            count, width = patterns.shape
        else:
            count, width = whole_number("patterns", patterns), dim
        if hasattr(values, "__len__"):
            check_shape("values", values, count, "features")  # type: ignore[arg-type]
        if isinstance(values, Tensor):
            values_dim = values.shape[1]
        else:
            values_dim = width if values is None else whole_number("values", values)
        super().__init__(dim, width, values_dim, heads, **options)

        def parameter(start: int | Tensor, width: int) -> Parameter:
            rows = torch.empty(count, width, device=device, dtype=dtype)
            return Parameter(rows.copy_(start.detach()) if isinstance(start, Tensor) else rows)

        self.patterns = parameter(patterns, width)
        self.values = None if values is None else parameter(values, values_dim)
        self.register_buffer("column_means", None)
        self.register_buffer("column_deviations", None)
        starts = {"patterns": patterns, "values": values}
        self._drawn = [
            name for name, start in starts.items() if not isinstance(start, Tensor | None)
        ]
        self.reset_parameters()

    @classmethod
    @known_options
    def from_memory(cls, memory: "ModernHopfield", **options: Unpack[Options]) -> Self:
        """A trainable layer that starts as one sweep of a memory's recall, on flat states.

        Args:
            memory: an `hf.ModernHopfield`, whose patterns and settings the layer takes.
                If that has no beta, the layer gets one that singles out the nearest pattern.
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
        patterns = np.asarray(memory.patterns).reshape(memory.count, -1)
        rows = torch.tensor(patterns, dtype=torch.float64)
        columns = _columns(rows) if memory.scale == "columns" else None
        rows = rows if columns is None else _standardised(rows, *columns)
        rows = rows.to(options.get("dtype") or torch.get_default_dtype())
        if options.get("beta") is None:
            options["beta"] = memory.beta or _sharp_beta(memory, patterns, rows)
        layer = cls(rows.shape[1], rows, **options)
        if columns is not None:
            layer.column_means, layer.column_deviations = (c.to(layer.patterns) for c in columns)
        return layer

    def reset_parameters(self) -> None:
        """Draw the projections anew, and the patterns and values unless they were given."""
        super().reset_parameters()
        for name in self._drawn:
            init.normal_(getattr(self, name))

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
        check_floats("state", state)
        check_shape("state", state, *state.shape[:-1], self.dim)
        if self.column_means is not None and self.column_deviations is not None:
            state = _standardised(state, self.column_means, self.column_deviations)
        if state.ndim == 1:
            state, mask = state[None], for_one_sample(mask)
        state = state[:, None] if state.ndim == 2 else state.flatten(1, -2)
        bias = padding_bias(mask, state.shape[0], self.patterns)
        values = self.patterns if self.values is None else self.values
        return self._job(state, self.patterns, values, Masks(bias))


def _columns(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each column's mean and deviation. That is 0 for one that varies by rounding alone."""
    low, high = rows.aminmax(dim=0)
    varies = high - low > 4 * torch.finfo(rows.dtype).eps * rows.abs().amax(0)
    return rows.mean(0), rows.std(0, correction=0) * varies


def _standardised(rows: Tensor, means: Tensor, deviations: Tensor) -> Tensor:
    """A constant column tells no pattern from another, so it becomes 0."""
    return (rows - means) / deviations.where(deviations > 0, torch.inf)


def _sharp_beta(memory: "ModernHopfield", patterns: Array, rows: Tensor) -> float:
    """The highest beta that the memory gives to some of its own patterns, as probes.

    Near-duplicates would raise it until the scores' rounding overflowed in the backward pass.
    """
    some = slice(None, None, memory.count // _PATTERNS_THAT_SET_BETA + 1)
    beta = float(np.max(memory.recall(patterns[some]).beta))
    rows = widened(rows)
    keys = keys_of(rows[some], memory.similarity, None)
    rounding = float(keys.scores(rows[:1], 1.0).abs().max()) * torch.finfo(rows.dtype).eps
    return min(beta, _HARMLESS_ROUNDING / rounding) if rounding else beta
