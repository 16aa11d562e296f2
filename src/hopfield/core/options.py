"""Checks of the arguments that users pass, each with an error that names the fix."""

import functools
import inspect
import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, TypeVar, Unpack, cast, get_args, get_origin

import numpy as np

from hopfield.core.aliases import Array, Seed, Shape
from hopfield.core.errors import InputError, OptionError

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_CHOICE = (type(None), bool, str, np.bool_)


def known_options(function: F) -> F:
    """Make an unknown keyword an error that lists the known ones.

    It takes a function or a class. `**options: Unpack[Options]` stands for that TypedDict's keys.
    """
    if isinstance(function, type):
        function.__init__ = known_options(function.__init__)  # type: ignore[misc]
        return cast(F, function)
    names = option_names(function)
    known = frozenset(names)

    @functools.wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        if not known.issuperset(options):
            refuse_unknown(options, names)
        return function(*arguments, **options)

    return cast(F, checked)


def refuse_unknown(options: Collection[str], names: Collection[str]) -> None:
    """Refuse the first of these keywords that is not among `names`."""
    for name in options:
        if name not in names:
            listed = ", ".join(f"{known}=" for known in names)
            fix = f"choose from {listed}" if names else "leave it out"
            raise OptionError(f"{name}= is not an option here; {fix}")


def option_names(function: Callable[..., Any]) -> list[str]:
    """The keywords that `function` takes."""
    names: list[str] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Unpack:
            names += get_args(parameter.annotation)[0].__annotations__
        elif name not in ("self", "cls"):
            names.append(name)
    return names


def one_of(name: str, value: T, choices: Collection[object]) -> T:
    """`value`, if it is among `choices`."""
    if not isinstance(value, _CHOICE) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name}= cannot be {_brief(value)}; choose from {listed}")
    return value


def whole_number(name: str, value: object, least: int = 1) -> int:
    """`value` as an int of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise InputError(f"{name}= must be a whole number from {least} up, not {_brief(value)}")
    return int(value)


def real_number(name: str, value: object, least: float = 0, most: float = math.inf) -> float:
    """`value` as a finite float from `least` to `most`."""
    if not isinstance(value, Real) or not (least <= float(value) <= most and math.isfinite(value)):
        span = f"from {least:g} " + ("up" if most == math.inf else f"to {most:g}")
        raise InputError(f"{name}= must be a number {span}, not {_brief(value)}")
    return float(value)


def positive_number(name: str, value: object) -> float:
    """`value` as a finite float above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name}= must be a number above 0, not {_brief(value)}")
    return float(value)


def as_shape(value: Any, name: str = "shape") -> Shape:
    """`value`, a size or several, as a shape."""
    sizes = value if isinstance(value, tuple | list | np.ndarray) and len(value) else [value]
    return tuple(whole_number(name, size) for size in sizes)


def generator(rng: Seed) -> np.random.Generator:
    """The generator that `rng=` stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng= must be a whole number from 0 up or a NumPy Generator, not {_brief(rng)}"
        ) from error


def numbers(name: str, values: Any) -> Array:
    """`values` as an array of real numbers or bools. Masked entries become NaN.

    It is copied only if it has to change, as when its bytes are not in this machine's order.
    """
    if type(values) is np.ndarray and values.dtype.kind in "biuf" and values.dtype.isnative:
        return values
    masked = np.ma.MaskedArray
    listed = isinstance(values, list | tuple) and any(isinstance(row, masked) for row in values)
    try:
        array: Array = np.ma.stack(values) if listed else np.asanyarray(values)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers, with rows of one size") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers or bools, not {array.dtype.name}")
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.result_type(array, np.float32)), np.nan)
    return np.asarray(array, array.dtype.newbyteorder("="))


def finite_numbers(name: str, values: Any) -> Array:
    """As `numbers`, and with no NaN or infinity."""
    array = numbers(name, values)
    if array.dtype.kind == "f" and not (finite := np.isfinite(array)).all():
        raise InputError(f"{first_offender(name, array, ~finite)}; give a finite number there")
    return array


def square_matrix(name: str, values: Any) -> Any:
    """A finite square matrix: an array, or a SciPy CSR array if `values` is sparse."""
    if hasattr(values, "tocsr"):
        from scipy.sparse import csr_array

        matrix = csr_array(values)
        finite_numbers(f"{name}.data", matrix.data)
    else:
        matrix = finite_numbers(name, values)  # type: ignore[assignment]
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise InputError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    return matrix


def first_offender(name: str, array: Array, wrong: Array) -> str:
    """`patterns[2, 5] is 7`, for the first entry that `wrong` marks."""
    where = np.unravel_index(wrong.argmax(), wrong.shape)
    index = f"[{', '.join(map(str, where))}]" if where else ""
    return f"{name}{index} is {str(array[where]).replace('nan', 'NaN')}"


def _brief(value: object) -> str:
    return " ".join(repr(value).split())[:60]
