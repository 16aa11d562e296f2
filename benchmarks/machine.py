"""What the figures were measured on."""

import os
import platform
from importlib.metadata import version

from llvmlite import binding

PACKAGES = ["numpy", "numba", "scipy", "hopfieldkit", "hopfieldnetwork", "faiss-cpu", "torch"]


def report():
    vectors = "AVX-512" if binding.get_host_cpu_features().get("avx512f") else "no AVX-512"
    packages = ", ".join(f"{name} {version(name)}" for name in [*PACKAGES, "dwave-samplers"])
    return (
        f"Measured on {os.cpu_count()} cores of {binding.get_host_cpu_name()} "
        f"({platform.machine()}, {vectors}), with Python {platform.python_version()}, {packages}."
    )
