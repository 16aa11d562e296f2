"""One of two processes that train under DistributedDataParallel: `ranks.py FOLDER RANK`."""

import sys
from datetime import timedelta
from pathlib import Path

import torch
from torch import distributed

from hopfield import nn


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.association = nn.Association(8, 2, steps=2, learn_beta=True)
        self.lookup = nn.Lookup(8, 5, 2, values=3, similarity="euclidean", separation="entmax15")
        self.pooling = nn.Pooling(8, 2, out_dim=1, beta=[0.2, 0.5])
        self.double()

    def forward(self, bags, mask):
        return self.pooling(self.lookup(self.association(bags, mask=mask)), mask)


def trained(model, share):
    """The parameters after a few steps on this share of four bags, of which one is empty."""
    generator, optimiser = (
        torch.Generator().manual_seed(1),
        torch.optim.SGD(model.parameters(), 0.1),
    )
    mask = torch.arange(6) >= torch.tensor([[6], [0], [3], [4]])
    for bags in torch.randn(3, 4, 6, 8, generator=generator, dtype=torch.float64):
        optimiser.zero_grad()
        (model(bags[share], mask[share]) - 1).square().mean().backward()
        optimiser.step()
    return getattr(model, "module", model).state_dict()


if __name__ == "__main__":
    folder, rank = Path(sys.argv[1]), int(sys.argv[2])
    store = distributed.FileStore(str(folder / "store"), 2)
    distributed.init_process_group(
        "gloo", store=store, rank=rank, world_size=2, timeout=timedelta(seconds=60)
    )
    model = torch.nn.parallel.DistributedDataParallel(Model())
    torch.save(trained(model, slice(rank, None, 2)), folder / f"{rank}.pt")
    distributed.destroy_process_group()
