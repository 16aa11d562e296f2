"""What the three layers share: their options, their projections, and beta."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import torch
from torch import Tensor
from torch.nn import Linear, Module, ModuleDict, Parameter, init
from torch.nn.functional import layer_norm

from hopfield.core.errors import InputError
from hopfield.core.options import one_of, positive_number, real_number, whole_number
from hopfield.nn.heads import Job, Projection, Role
from hopfield.nn.inputs import Masks, each_once
from hopfield.nn.scores import SEPARATIONS, SIMILARITIES, Separation, Similarity
from hopfield.nn.update import Update

_LEAST_HEAD_DIM, _LEAST_WIDTH = 16, 64
"""For one head, and for all together. Narrower layers learn slowly."""
_NARROW, _HIDDEN_WIDTH = 32, 64
"""A head's scores are linear, so among few features it can single out one kind of row at most,
and a norm would take two of them away. Narrower inputs therefore get a hidden layer."""
_LEADS = {"sparsemax": 0.5, "entmax15": 1, "softmax": 4}
"""Half the lead that gets a score all the weight, or under softmax all but 1/3,000 of a pair's."""


class Options(TypedDict, total=False):
    """What every layer takes. `Association` describes them."""

    beta: float | Sequence[float] | Tensor | None
    learn_beta: bool
    steps: int
    similarity: Similarity
    separation: Separation
    dropout: float
    norm: bool | None
    project: bool
    widen: bool
    bias: bool
    head_dim: int | None
    value_head_dim: int | None
    out_dim: int | None
    device: torch.device | str | int | None
    dtype: torch.dtype | None


class Layer(Module):
    """Projections into the heads, the update, and a projection out of them.

    The norms have no gain or bias, nor the keys and values a bias: the projections hold all that
    those could add. A layer with no `state_dim` keeps its states in the heads' own space.
    """

    fixed_beta: Tensor | None
    _drawn: Sequence[str] = ()
    """The names of the layer's own rows that start at random."""

    def __init__(
        self,
        state_dim: int | None,
        stored_dim: int,
        values_dim: int,
        heads: int,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self.dim, self._has_own_states = state_dim or stored_dim, state_dim is None
        self.stored_dim, self.values_dim = stored_dim, values_dim
        self.heads = heads = whole_number("heads", heads)
        self.steps = whole_number("steps", options.get("steps", 1))
        self.similarity = one_of("similarity", options.get("similarity", "dot"), SIMILARITIES)
        self.separation = one_of("separation", options.get("separation", "softmax"), SEPARATIONS)
        self.dropout = real_number("dropout", options.get("dropout", 0), 0, 1)
        project, widen, bias, learn_beta = (
            bool(one_of(name, options.get(name, name != "learn_beta"), (False, True)))
            for name in ("project", "widen", "bias", "learn_beta")
        )
        norm, beta, factory = options.get("norm"), options.get("beta"), placement(options)
        self.norm = project if norm is None else one_of("norm", norm, (False, True))
        head_dim, out_dim = options.get("head_dim"), options.get("out_dim")
        value_head_dim = options.get("value_head_dim")

        # Inputs of one width share a hidden layer, so a tensor in several roles passes it once.
        self.hidden = ModuleDict()
        for width in dict.fromkeys((self.dim, stored_dim, values_dim)):
            if project and widen and width < _NARROW:
                self.hidden[str(width)] = Linear(
                    width * (1 + self.norm), _HIDDEN_WIDTH, bias, **factory
                )

        def from_input(width: int, out_width: int, bias: bool) -> Linear:
            width = _HIDDEN_WIDTH if str(width) in self.hidden else width
            return Projection(width, out_width, bias, **factory)

        self.query_proj: Linear | None = None
        self.key_proj: Linear | None = None
        self.value_proj: Linear | None = None
        self.out_proj: Linear | None = None
        if project:
            usual = max(math.ceil(max(self.dim, _LEAST_WIDTH) / heads), _LEAST_HEAD_DIM)
            self.head_dim = size_or("head_dim", head_dim, usual)
            self.out_dim = size_or("out_dim", out_dim, self.dim)
            keys_width = heads * self.head_dim
            values_width = heads * size_or("value_head_dim", value_head_dim, self.head_dim)
            if state_dim is not None:
                self.query_proj = from_input(state_dim, keys_width, bias)
            self.key_proj = from_input(stored_dim, keys_width, False)
            self.value_proj = from_input(values_dim, values_width, False)
            self.out_proj = Linear(values_width, self.out_dim, bias, **factory)
        else:
            self._check_unprojected(head_dim, value_head_dim, out_dim)
            self.head_dim, self.out_dim = stored_dim // heads, values_dim

        usual_beta = self._usual_beta(self.steps)
        self._betas = _read_betas(usual_beta if beta is None else beta, heads, learn_beta)
        is_lowered = beta is None and usual_beta != self._usual_beta(1)
        if is_lowered:
            self.register_load_state_dict_pre_hook(_add_missing_beta)  # type: ignore[no-untyped-call]
        is_one_number = len(self._betas) == 1 and not learn_beta and not is_lowered
        self.register_buffer("fixed_beta", None if is_one_number else torch.empty(heads, **factory))
        # Beta is learned as a factor, which keeps it above 0 and lets weight decay lead it home.
        self.log_beta_gain = Parameter(torch.empty(heads, **factory)) if learn_beta else None

    @property
    def beta(self) -> float | Tensor:
        """The inverse temperature: a number, or a tensor with one for each head."""
        if self.fixed_beta is None:
            return self._betas[0]
        if self.log_beta_gain is None:
            return self.fixed_beta
        return self.fixed_beta * self.log_beta_gain.exp()

    def reset_parameters(self) -> None:
        """Draw anew all that was not given. Each projection keeps the scale of its input."""
        for hidden in self.hidden.values():
            hidden.reset_parameters()  # type: ignore[operator]
        for projection in self.query_proj, self.key_proj, self.value_proj, self.out_proj:
            if isinstance(projection, Linear):
                init.kaiming_uniform_(projection.weight, nonlinearity="linear")
                if projection.bias is not None:
                    init.zeros_(projection.bias)
        if self.fixed_beta is not None:
            self.fixed_beta.copy_(self.fixed_beta.new_tensor(self._betas))
        if self.log_beta_gain is not None:
            init.zeros_(self.log_beta_gain)
        for name in self._drawn:
            init.normal_(getattr(self, name))

    def extra_repr(self) -> str:
        names = "heads", "steps", "similarity", "separation", "dropout", "norm"
        return ", ".join([str(self.dim), *(f"{name}={getattr(self, name)!r}" for name in names)])

    def _job(self, state: Tensor, stored: Tensor, values: Tensor, masks: Masks) -> Job:
        is_sharp = not isinstance(beta := self.beta, Tensor) and beta == math.inf
        update = Update(
            beta.view(1, -1, 1, 1) if isinstance(beta, Tensor) else 1.0 if is_sharp else beta,
            self.steps,
            self.similarity,
            "nearest" if is_sharp else self.separation,
            self.dropout if self.training else 0.0,
            self.norm,
        )
        if self._has_own_states:
            stored, values = each_once(self._prepared, stored, values)
        else:
            state, stored, values = each_once(self._prepared, state, stored, values)
        roles = Role(stored, self.key_proj), Role(values, self.value_proj)
        return Job(Role(state, self.query_proj), *roles, self.heads, update, masks)

    def _prepared(self, rows: Tensor) -> Tensor:
        """An input after its hidden layer and its norm, if it has them."""
        for width, hidden in self.hidden.items():
            if rows.shape[-1] == int(width):
                if self.norm:
                    # Normalised rows are learned sooner, but lack their mean and scale.
                    rows = torch.cat([rows, layer_norm(rows, rows.shape[-1:])], -1)
                rows = torch.relu(hidden(rows))
        return layer_norm(rows, rows.shape[-1:]) if self.norm else rows

    def _output(self, job: Job) -> Tensor:
        retrieved = job.run()
        return retrieved if self.out_proj is None else self.out_proj(retrieved)

    def _usual_beta(self, steps: int) -> float:
        """It gives scores a spread of about 1, for features with a spread of 1.

        A hidden layer learns only from rows that have weight, so with one it starts flatter. After
        a step the state is near a key, whose score then leads by beta times head_dim. With all the
        weight it would pass no gradient, so with several steps that lead is held down.
        """
        lead = 1 if str(self.stored_dim) in self.hidden else math.sqrt(self.head_dim)
        if steps > 1 and self.key_proj is not None:
            lead = min(lead, _LEADS[self.separation])
        return lead if self.similarity == "cosine" else lead / self.head_dim

    def _check_unprojected(self, *sizes: int | None) -> None:
        if any(size is not None for size in sizes):
            raise InputError(
                "head_dim=, value_head_dim= and out_dim= size the projections; "
                "leave them out with project=False"
            )
        if self.dim != self.stored_dim:
            raise InputError(
                f"with project=False, states and patterns need one width, "
                f"not {self.dim} and {self.stored_dim}"
            )
        if self.stored_dim % self.heads or self.values_dim % self.heads:
            raise InputError(
                f"with project=False the heads share out the features, so heads={self.heads} "
                f"must divide {self.stored_dim} and {self.values_dim}"
            )


def placement(options: Options) -> dict[str, Any]:
    return {"device": options.get("device"), "dtype": options.get("dtype")}


def size_or(name: str, size: int | None, default: int) -> int:
    return default if size is None else whole_number(name, size)


def _add_missing_beta(layer: Layer, saved: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Weights that were saved with no beta, as by 0.2.0, were trained with that of one step."""
    for name in [name for name in saved if name.startswith(f"{prefix}key_proj.")]:
        beta = torch.full((layer.heads,), layer._usual_beta(1), dtype=torch.float64)
        saved.setdefault(f"{prefix}fixed_beta", beta.to(saved[name]))


def _read_betas(beta: Any, heads: int, is_learned: bool) -> tuple[float, ...]:
    if isinstance(beta, Parameter):
        raise InputError("beta= takes plain numbers; to train it, add learn_beta=True")
    beta = beta.tolist() if hasattr(beta, "tolist") else beta
    betas = beta if isinstance(beta, list | tuple) else [beta]
    if len(betas) not in (1, heads):
        raise InputError(f"beta= has {len(betas)} numbers; give one, or {heads} for the heads")
    if list(betas) == [math.inf] and not is_learned:
        return (math.inf,)
    return tuple(positive_number("beta", number) for number in betas)
