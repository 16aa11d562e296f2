"""The labels of stored patterns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Label, Mask
from hopfield.core.errors import InputError
from hopfield.core.rows import grown
from hopfield.core.wording import counted


@dataclass(frozen=True, eq=False)
class Labels:
    """One label for each pattern; None where it has none."""

    values: Array

    @classmethod
    def read(cls, labels: Any, count: int) -> Self:
        """Check the user's labels. One label alone will do for one pattern."""
        if labels is None:
            return cls(np.full(count, None))
        if isinstance(labels, set | frozenset):
            raise InputError("labels= cannot be a set, which has no order; give a list")
        if isinstance(labels, Mapping):
            if labels.keys() != set(range(count)):
                raise InputError(
                    f"labels= as a dict must map each index from 0 to {count - 1} to its label; "
                    "or give a list"
                )
            labels = [labels[index] for index in range(count)]
        alone = not hasattr(labels, "__iter__") or (isinstance(labels, str) and count == 1)
        given = [labels] if alone else list(labels)
        if len(given) != count:
            raise InputError(
                f"labels= has {counted(len(given), 'label')} for {counted(count, 'pattern')}; "
                "give one for each"
            )
        given = [label.item() if isinstance(label, np.generic) else label for label in given]
        for label in given:
            if not isinstance(label, str | int | float | None) or label != label:
                raise InputError(f"labels= must be strings or numbers, not {label!r}")
        return cls(np.array(given, dtype=object))

    def as_list(self) -> list[Label] | None:
        """The labels, or None if no pattern has one."""
        labels: list[Label] = self.values.tolist()
        return labels if any(label is not None for label in labels) else None

    def of(self, indices: Array) -> Array:
        """The labels at `indices`, with None for an index of -1."""
        labels, named = np.full(indices.shape, None), indices >= 0
        labels[named] = self.values[indices[named]]
        return labels

    def joined(self, other: Self) -> Self:
        """These, then the others."""
        return type(self)(grown(self.values, other.values))

    def without(self, index: Any, label: Any) -> Mask:
        """Which patterns are left by `forget(index=, label=)`. Each may name one or several."""
        if (index is None) == (label is None):
            raise InputError("say what to forget with either index= or label=")
        count = len(self.values)
        kept = np.ones(count, dtype=bool)
        if label is None:
            indices = np.atleast_1d(index)
            if indices.dtype.kind not in "iu" or not np.all(
                (-count <= indices) & (indices < count)
            ):
                raise InputError(f"index= must be from 0 to {count - 1}, not {index!r}")
            kept[indices] = False
        else:
            names = [label] if isinstance(label, str) or not np.iterable(label) else list(label)
            own = set(self.values.tolist())
            for name in names:
                if not isinstance(name, Hashable) or name not in own:
                    raise InputError(f"no pattern is labelled {name!r}; {self._listed()}")
            named = set(names)
            kept[:] = [name not in named for name in self.values.tolist()]
        return kept

    def _listed(self) -> str:
        names = list(dict.fromkeys(self.as_list() or []))
        if not names:
            return "this memory has no labels, so use index="
        return f"the labels are {', '.join(map(repr, names[:12]))}{', ...' * (len(names) > 12)}"
