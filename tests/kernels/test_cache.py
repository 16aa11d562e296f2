"""A change to anything that goes into a kernel's machine code renews the cache."""

import ast
import importlib
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.extending import is_jitted

import hopfield as hf
from hopfield.kernels.cache import cache_key, kernel_sources

PACKAGE = Path(hf.__file__).parent


def is_named_tuple(item):
    return inspect.isclass(item) and hasattr(item, "_fields")


def compiled_functions():
    """What Numba compiles, found among the imported objects and not in the files' text."""
    paths = [path for path in PACKAGE.rglob("*.py") if not {"nn", "__main__.py"} & {*path.parts}]
    names = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths]
    modules = [importlib.import_module(name.removesuffix(".__init__")) for name in names]
    items = [item for module in modules for item in vars(module).values()]
    methods = {
        node.name
        for path in paths
        for node in ast.parse(path.read_bytes()).body
        if "method" in map(ast.unparse, getattr(node, "decorator_list", []))
    }
    owners = filter(is_named_tuple, items)
    own = [getattr(owner, name, None) for owner in owners for name in methods]
    return {item.py_func for item in items if is_jitted(item)} | {*filter(inspect.isfunction, own)}


def origins(module, name):
    """The package's modules that a global's value comes from, through imports and assignments."""
    if not module.startswith("hopfield."):
        return
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    yield from origins(node.module, alias.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
            stored = {part.id for part in names if isinstance(part.ctx, ast.Store)}
            if name in stored:
                yield module
                for other in {part.id for part in names} - stored:
                    if is_constant(getattr(sys.modules[module], other, None)):
                        yield from origins(module, other)


def is_constant(value):
    return isinstance(value, int | float | str | tuple | np.generic | np.ndarray)


def files_in_kernels():
    """The files of the compiled functions, and of the NamedTuples and constants that they use."""
    modules, constants = set(), set()
    for function in compiled_functions():
        used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
        types = filter(is_named_tuple, [*used.values(), *function.__annotations__.values()])
        modules |= {function.__module__, *(kind.__module__ for kind in types)}
        constants |= {(function.__module__, name) for name in used if is_constant(used[name])}
    modules |= {origin for constant in constants for origin in origins(*constant)}
    return {Path(sys.modules[module].__file__).relative_to(PACKAGE) for module in modules}


@pytest.fixture
def package(tmp_path):
    unwanted = shutil.ignore_patterns("__pycache__", "static")
    return shutil.copytree(PACKAGE, tmp_path / "hopfield", ignore=unwanted)


def renews(package, file):
    before = cache_key(package)
    with (package / file).open("a") as source:
        source.write("# changed\n")
    return cache_key(package) != before


def test_a_change_to_any_file_of_kernel_code_renews_the_cache(package):
    files = files_in_kernels() | {Path("kernels/lanes.py"), Path("kernels/compiled.py")}
    assert {"kernels", "dynamics", "models", "search", "restoring", "optimize"} <= {
        file.parts[0] for file in files
    }
    assert [file for file in files if not renews(package, file)] == []


def test_other_files_leave_the_cache_alone(package):
    folders = {path.relative_to(package).parts[0] for path in kernel_sources(package)}
    assert not folders & {"cli", "files", "integrations", "playground", "plot"}
    (package / "caller.py").write_text("from hopfield.kernels.lanes import LANES, aligned_zeros\n")
    assert not renews(package, "caller.py")


TOY = {
    "toy_constant.py": "SCALE = 2\n",
    "toy_method.py": """
from typing import NamedTuple

class Offset(NamedTuple):
    start: int

    def toy_value(self):
        return self.start + 2
""",
    "toy_kernel.py": """
from hopfield.kernels.compiled import kernel, method
from hopfield.toy_constant import (
    SCALE,
)

@method
def toy_value(owner): ...

@kernel
def scaled(owner):
    return SCALE * toy_value(owner)
""",
}
RUN = """
from hopfield.toy_kernel import scaled
from hopfield.toy_method import Offset
print(scaled(Offset(10)), "loaded" if scaled.stats.cache_hits else "compiled")
"""


def test_a_kernel_follows_a_constant_and_a_method_in_other_files(package, tmp_path):
    def run():
        places = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", RUN]
        return subprocess.check_output(command, env=os.environ | places, text=True).strip()

    for name, text in TOY.items():
        (package / name).write_text(text)
    assert [run(), run()] == ["24 compiled", "24 loaded"]
    for name, expected in (("toy_constant.py", "36 compiled"), ("toy_method.py", "39 compiled")):
        (package / name).write_text(TOY[name].replace("2", "3"))
        assert run() == expected


def test_a_users_function_that_has_no_module_still_compiles():
    importlib.import_module("hopfield.kernels.compiled")
    assert numba.njit(eval("lambda x: x + 1", {}))(1) == 2
