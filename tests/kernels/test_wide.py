"""The vector instructions, against NumPy."""

import numba
import numpy as np
import pytest

from hopfield.kernels import lanes
from hopfield.kernels.lanes import LANES, load, store


@pytest.mark.parametrize("lacks", [(), ("avx512vnni",), ("avx512vnni", "avxvnni")])
def test_products_of_bytes_are_right_on_each_processor(lacks, monkeypatch):
    has = lanes._has
    monkeypatch.setattr(
        lanes, "_has", lambda context, name: name not in lacks and has(context, name)
    )

    @numba.njit
    def add(sums, unsigned, signed):
        store(sums, 0, lanes.add_products(load(sums, 0), load(unsigned, 0), signed))

    unsigned = np.random.default_rng(0).integers(256, size=(LANES, 4), dtype=np.uint8)
    unsigned[0] = 255
    for signed in np.array([[127] * 4, [-127] * 4, [3, -90, 0, 17]], np.int8):
        sums = np.arange(LANES, dtype=np.int32)
        add(sums, unsigned.view(np.int32), signed.view(np.int32)[0])
        assert sums.tolist() == (np.arange(LANES) + unsigned.astype(int) @ signed).tolist()
