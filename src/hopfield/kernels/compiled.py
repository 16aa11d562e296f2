"""How kernels are compiled and cached. Nothing is compiled at import.

Kernels take plain arrays, release the GIL and allocate nothing: their caller brings the work space.
That lets Numba drop reference counting, which otherwise costs more than a unit's update.
"""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload

from hopfield.core.progress import log
from hopfield.core.threads import Lock, forks_wait_for
from hopfield.kernels.cache import KernelCache, cache_key

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_REORDERING = {"reassoc", "contract", "nsz"}
_configuring = Lock()


def kernel(function: F) -> F:
    """Compile a function that Python calls. It must return within about a tenth of a second."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with _configuring:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder()
        try:
            compiled._cache = KernelCache(function)
        except RuntimeError:
            log.debug("No folder is writable, so %s is compiled on each run.", function.__name__)
        finally:
            numba.config.CACHE_DIR = users_folder
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only kernels call, into each of them."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def summing_helper(function: F) -> F:
    """A `helper` whose float sums may be reordered, which lets them use vector lanes."""
    jit = numba.njit(fastmath=_REORDERING, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(F, jit(function))


def method(function: F) -> F:
    """Let kernels call `function(owner, ...)` for the method of that name on a NamedTuple.

    The choice is made at compile time, so logic written once costs nothing for being general.
    """

    def choose(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, function.__name__)

    overload(function, strict=False, jit_options={"forceinline": True, **_OPTIONS})(choose)
    return function


@functools.cache
def _cache_folder() -> str:
    key = cache_key(Path(__file__).parents[1])
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return str(Path(numba.config.CACHE_DIR or user_cache, "hopfield", key))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when a kernel is not in the cache."""

    said = False

    def on_start(self, started: Any) -> None:
        # A user's function that was made by `exec`, as SymPy's are, has None for a module.
        module = str(started.data["dispatcher"].py_func.__module__)
        if not self.said and module.startswith("hopfield."):
            self.said = True
            log.info("Compiling kernels for this machine; later runs start at once.")

    def on_end(self, ended: Any) -> None:
        """Nothing is said afterwards."""


event.register("numba:compile", _CompileNotice())
forks_wait_for(global_compiler_lock)
