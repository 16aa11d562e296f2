"""The memories as scikit-learn estimators. They take rows with holes, and answer in floats."""

import warnings
from typing import Any, Self

import numpy as np

import hopfield
from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, needs_extra
from hopfield.core.options import first_offender, known_options, numbers, one_of
from hopfield.memory.memory import Memory
from hopfield.models.modern.predicting import Filler, Voter
from hopfield.patterns.columns import column_names, table_of

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
    from sklearn.impute import MissingIndicator
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        check_random_state,
        validate_data,
    )

__all__ = ["HopfieldClassifier", "HopfieldDenoiser", "HopfieldImputer"]


class RowEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator for which NaN, or a masked cell, is unknown."""

    def _read(self, X: Any, *, fitting: bool = False) -> Array:
        """The rows as floats. Their columns are noted when fitting, and checked afterwards."""
        if not fitting:
            check_is_fitted(self)
        if column_names(X) and hasattr(X, "columns"):
            table = table_of(X, "X")
            for at in filter(table.is_text, table.text_columns):
                raise InputError(
                    f"X: {table.title(at)} holds text or dates; drop it, or encode it as numbers"
                )
        rows: Array = validate_data(
            self,
            numbers("X", X) if np.ma.isMaskedArray(X) else X,
            reset=fitting,
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
        )
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class RowTransformer(OneToOneFeatureMixin, TransformerMixin, RowEstimator):  # type: ignore[misc]
    """One that gives back the columns that it is given."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@known_options
class HopfieldImputer(RowTransformer):
    """Fills each missing cell with a blend of that column in the training rows that are alike.

    It is one update of a modern Hopfield network, over the rows x that have the column:

        cell = sum of p x,      p = softmax(-beta distance(x, row))

    The training rows may have holes too. A known cell never changes, and a column's unit does not
    matter. A column with no known cell in `fit` is kept and filled with 0, with a warning.

    Args:
        beta: the inverse temperature: a high one copies the nearest row, and a low one gives the
            column's mean. With None, `fit` takes the one that best restores cells that it hides.
        scale: what each column is divided by: "std" or "range". "auto" is chosen as beta is.
        add_indicator: append a column for each that had holes in `fit`, with 1 where a cell was
            missing, as scikit-learn's imputers do.
        threads: all cores by default. The result is the same for any number.

    Attributes:
        beta_, scale_: those in use.
        indicator_: the `MissingIndicator` that makes those columns, or None.

    Example:
        >>> from hopfield.integrations.sklearn import HopfieldImputer
        >>> rows = [[1.0, 10], [1.1, 10], [1.2, np.nan], [5.0, 50], [5.1, 50]]
        >>> HopfieldImputer().fit(rows).transform([[0.9, np.nan], [5.2, np.nan]]).round(1).tolist()
        [[0.9, 10.0], [5.2, 50.0]]
    """

    def __init__(
        self,
        *,
        beta: float | None = None,
        scale: str = "auto",
        add_indicator: bool = False,
        threads: int | None = None,
    ) -> None:
        self.beta = beta
        self.scale = scale
        self.add_indicator = add_indicator
        self.threads = threads

    @known_options
    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the rows of X, and choose beta and the scale.

        Args:
            X: a row for each sample, with NaN for a missing cell.
            y: ignored; a pipeline passes it.

        Returns:
            This transformer.
        """
        rows = self._read(X, fitting=True)
        if (empty := np.isnan(rows).all(axis=0)).any():
            names = ", ".join(super().get_feature_names_out()[empty])
            message = f"X has no known cell in {names}, which will be filled with 0; drop that"
            warnings.warn(message, stacklevel=3)
        self.indicator_ = None
        if one_of("add_indicator", self.add_indicator, (False, True)):
            indicator = MissingIndicator(error_on_new=False).set_output(transform="default")
            self.indicator_ = indicator.fit(rows)
        self._filler = Filler(rows, self.scale, self.beta, self.threads)
        self.beta_, self.scale_ = self._filler.beta, self._filler.table.scale
        return self

    @known_options
    def transform(self, X: Any) -> Array:
        """Fill in the missing cells of X.

        Args:
            X: a row for each sample, with NaN for a missing cell.

        Returns:
            A copy of X with no missing cell, and then any columns of the indicator.
        """
        rows = self._read(X)
        filled = self._filler.fill(rows, self.threads)
        return np.hstack([filled, self.indicator_.transform(rows)]) if self.indicator_ else filled

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` gives.

        Args:
            input_features: those of the columns of X, if it had none in `fit`.

        Returns:
            Those, and then `missingindicator_` and a name for each column of the indicator.
        """
        names = super().get_feature_names_out(input_features)
        added = self.indicator_.get_feature_names_out(names) if self.indicator_ else names[:0]
        return np.concatenate([names, added])


@known_options
class HopfieldClassifier(ClassifierMixin, RowEstimator):  # type: ignore[misc]
    """Gives a row the class of the training rows that are alike.

    It is one update of a modern Hopfield network whose patterns x carry their class:

        probability of a class = sum of p over its rows,      p = softmax(-beta distance(x, row))

    Any row may have NaN for a missing cell, and a column's unit does not matter.

    Args:
        beta: the inverse temperature: a high one follows the nearest row, and a low one the largest
            class. With None, `fit` takes the one that best predicts rows that it holds out.
        scale: what each column is divided by: "std" or "range". "auto" is chosen as beta is.
        threads: all cores by default. The result is the same for any number.

    Attributes:
        classes_: the classes, in the order of `predict_proba`'s columns.
        beta_, scale_: those in use.

    Example:
        >>> from hopfield.integrations.sklearn import HopfieldClassifier
        >>> rows, sizes = [[1, 10], [2, 12], [8, 50], [9, 55]], ["small", "small", "big", "big"]
        >>> HopfieldClassifier().fit(rows, sizes).predict([[1.5, 14], [np.nan, 48]]).tolist()
        ['small', 'big']
    """

    def __init__(
        self, *, beta: float | None = None, scale: str = "auto", threads: int | None = None
    ) -> None:
        self.beta = beta
        self.scale = scale
        self.threads = threads

    @known_options
    def fit(self, X: Any, y: Any) -> Self:
        """Store the rows of X with their classes, and choose beta and the scale.

        Args:
            X: a row for each sample.
            y: each row's class.

        Returns:
            This classifier.
        """
        labels = validate_data(self, y=y)
        rows = self._read(X, fitting=True)
        check_consistent_length(rows, labels)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self._voter = Voter(rows, classes, self.scale, self.beta, self.threads)
        self.beta_, self.scale_ = self._voter.beta, self._voter.table.scale
        return self

    @known_options
    def predict_proba(self, X: Any) -> Floats:
        """The share of each row's attention that goes to each class.

        Args:
            X: a row for each sample.

        Returns:
            A row for each sample, with a column for each of `classes_`.
        """
        rows = self._read(X)
        return self._voter.probabilities(rows, self.threads)

    @known_options
    def predict(self, X: Any) -> Array:
        """The likeliest class of each row.

        Args:
            X: a row for each sample.

        Returns:
            One of `classes_` for each.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


@known_options
class HopfieldDenoiser(RowTransformer):
    """Replaces each noisy or incomplete row by the training row that it recalls.

    NaN is an unknown cell. A training row with any is not stored, but `transform` fills it in.
    Rows are read in the coding of the training rows, and none depends on the others in its batch.

    Args:
        model: as in `hf.store`. "modern" takes any numbers; "hopfield" and "dense" take only
            binary rows, in `transform` too; "auto" picks one from the training rows.
        options: a dict of further options for `hf.store`, such as `{"beta": 4.0}`.
        clamp: whether to hold the known cells, and so only fill in the unknown ones.
        random_state: for the order of the updates in the binary memories.

    Attributes:
        memory_: the memory that `fit` built.

    Example:
        >>> from hopfield.integrations.sklearn import HopfieldDenoiser
        >>> denoiser = HopfieldDenoiser().fit([[0.0, 1.0, 2.0], [5.0, 4.0, 3.0]])
        >>> denoiser.transform([[4.8, np.nan, 3.1]]).round(2).tolist()
        [[5.0, 4.0, 3.0]]
    """

    def __init__(
        self,
        model: str = "modern",
        *,
        options: dict[str, Any] | None = None,
        clamp: bool = False,
        random_state: Any = None,
    ) -> None:
        self.model = model
        self.options = options
        self.clamp = clamp
        self.random_state = random_state

    @known_options
    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the complete rows of X.

        Args:
            X: a row for each sample.
            y: ignored; a pipeline passes it.

        Returns:
            This transformer.
        """
        rows = self._read(X, fitting=True)
        if not (complete := ~np.isnan(rows).any(axis=1)).any():
            raise InputError("every row of X has a NaN; give at least one complete row to store")
        options = self.options or {}
        self.memory_ = hopfield.store(
            rows[complete], None, self.model, shape=rows.shape[1], **options
        )
        self._seed = check_random_state(self.random_state).randint(2**31 - 1)
        return self

    @known_options
    def transform(self, X: Any) -> Array:
        """Recall each row of X.

        Args:
            X: noisy rows, with NaN for an unknown cell.

        Returns:
            The state that each row settles in, as floats.
        """
        rows = self._read(X)
        memory, rng = self.memory_, np.random.Generator(_OneStream(self._seed))
        held = one_of("clamp", self.clamp, (False, True)) & ~np.isnan(rows)
        recalled = memory.recall(_as_probes(rows, memory), clamp=self.clamp, rng=rng)
        states = _in_coding(numbers("states", recalled.states)[: len(rows)], memory)
        return np.where(held, rows, states)


class _OneStream(np.random.PCG64):
    """Starts every probe on the same random stream, wherever it stands in its batch."""

    def random_raw(self, size: Any = None, output: Any = True) -> Any:
        return np.full(size, super().random_raw(), np.uint64)


def _as_probes(rows: Array, memory: Memory) -> Array:
    """Probes that start with `rows`, and that `recall` can read only in the patterns' coding."""
    if (coding := memory.stored.coding) is None or not memory.codec.span:
        return rows
    off, on = coding.span
    fits = (off <= rows) & (rows <= on) if memory.is_graded else np.isin(rows, (off, on))
    if (wrong := ~fits & ~np.isnan(rows)).any():
        allowed = f"{off} to {on}" if memory.is_graded else f"{off} or {on}"
        raise InputError(
            f"{first_offender('X', rows, wrong)}, but this memory takes {allowed}, as in its "
            'training rows; give NaN for an unknown cell, or use model="modern"'
        )
    if not memory.is_graded:
        return rows
    # To graded units, one row of grey shows that the batch is levels on the patterns' own scale.
    return np.vstack([rows, np.full(rows.shape[1], off + (on - off) / 4, rows.dtype)])


def _in_coding(states: Array, memory: Memory) -> Array:
    """Graded units have a range of their own, which is put on the patterns' scale."""
    coding, units = memory.stored.coding, memory.codec.span
    if coding is None or units is None or units == (coding.off, coding.on):
        return states
    return np.asarray(np.interp(states, units, (coding.off, coding.on)))
