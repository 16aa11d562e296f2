"""A new row in the table of models is all that the page needs."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import hopfield as hf
from hopfield.memory.kinds import KINDS


class Novel(hf.DenseMemory):
    kind = replace(KINDS["dense"], name="novel", path="novel:Novel")


def test_a_new_row_is_offered_recalled_and_downloaded(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "hopfield.memory.novel", SimpleNamespace(Novel=Novel))
    monkeypatch.setitem(KINDS, "novel", Novel.kind)
    page = opened(hf.Hopfield(hf.letters(16)[0][:3]))
    assert page.opening["models"]["novel"] == []
    assert page.ask("network", model="novel") == page.ask("network", model="dense")
    assert page.ask("recall", model="novel")["result"]["nearest"] == 0
    assert type(page.download(model="novel")) is Novel
