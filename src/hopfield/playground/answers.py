"""One method for each question that the page asks. A question is a JSON object."""

import functools
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from hopfield.core.errors import InputError
from hopfield.core.options import one_of, real_number, whole_number
from hopfield.playground import heatmaps
from hopfield.playground.examples import EXAMPLES
from hopfield.playground.frames import MAX_FRAMES, recall_frames, still_frame, turn_frames
from hopfield.playground.opened import OpenedMemory
from hopfield.playground.shelf import Shelf
from hopfield.playground.specification import Specification, labelled, view_of
from hopfield.playground.upload import file_bytes, fitted
from hopfield.playground.view import MemoryView

Json: TypeAlias = dict[str, Any]

_KEPT_VIEWS = 10


class Answers:
    """Questions about an opened memory, which `key` names, as the user has edited it."""

    def __init__(self, served: OpenedMemory) -> None:
        self._shelf = Shelf(served)
        self._built = functools.lru_cache(_KEPT_VIEWS)(view_of)

    def opening(self, question: Json) -> Json:
        """What a page starts from: the memory that the question describes, and the menu."""
        examples = [
            {"name": name, "title": title, "lesson": lesson}
            for name, title, lesson, _ in EXAMPLES.values()
        ]
        served = self._shelf.served
        menu = {"examples": examples, "served": None if served.is_example else served.name}
        return self._shelf.open(question).description | menu

    def network(self, question: Json) -> Json:
        """Which patterns are stable, why some are not, and which controls apply."""
        return self._view(question).report

    def measure(self, question: Json) -> Json:
        """The energy and overlaps of `probe`."""
        view = self._view(question)
        return still_frame(view, view.grid.decode(question.get("probe")))

    def recall(self, question: Json) -> Json:
        """The frames of `probe`'s recall from `seed`, with `update`, `temperature` and `align`."""
        view = self._view(question)
        probe = view.grid.decode(question.get("probe"))
        most = view.report["hottest"]
        return recall_frames(
            view,
            probe,
            update=_dynamics(question, view),
            temperature=real_number("temperature", question.get("temperature", 0), most=most),
            align=bool(one_of("align", question.get("align", False), (False, True))),
            seed=whole_number("seed", question.get("seed", 0), least=0),
        )

    def turns(self, question: Json) -> Json:
        """The frames of `probe` as each of `units` is updated in turn."""
        view, units = self._view(question), question.get("units")
        if not isinstance(units, list) or not 0 < len(units) < MAX_FRAMES:
            raise InputError(f"units must be a list of 1 to {MAX_FRAMES - 1}")
        probe = view.grid.decode(question.get("probe"))
        return turn_frames(view, probe, [_unit(unit, view) for unit in units])

    def matrix(self, question: Json) -> Json:
        """The weight matrix."""
        return heatmaps.matrix_picture(self._view(question).weights)

    def unit(self, question: Json) -> Json:
        """The weights from `unit`."""
        view = self._view(question)
        return heatmaps.unit_picture(view.weights, _unit(question.get("unit"), view))

    def graph(self, question: Json) -> Json:
        """Every state of a small network, and where `update` may take it."""
        view = self._view(question)
        return heatmaps.graph_picture(view, _dynamics(question, view))

    def overlaps(self, question: Json) -> Json:
        """The overlap of each pattern with each."""
        return heatmaps.overlaps_picture(self._view(question).memory)

    def noise(self, question: Json) -> Json:
        """`probe`, with a `share` of its cells changed."""
        grid = self._opened(question).grid_under(question.get("model"))
        return {"cells": grid.with_noise(question.get("probe"), question.get("share"))}

    def picture(self, question: Json) -> Json:
        """The image file in `data`, fitted to the board."""
        opened = self._opened(question)
        keep_shades = opened.grid_under(question.get("model")).grey
        return {"cells": fitted(file_bytes(question), opened.grid, keep_shades)}

    def memory(self, question: Json) -> bytes:
        """The memory file, with the patterns' `names`."""
        opened = self._opened(question)
        spec = Specification.read(question, opened)
        memory = labelled(self._built(opened, spec).memory, opened, spec, question.get("names"))
        with tempfile.TemporaryDirectory() as folder:
            memory.save(path := Path(folder, "memory.npz"))
            return path.read_bytes()

    def _opened(self, question: Json) -> OpenedMemory:
        return self._shelf.find(question.get("key"))

    def _view(self, question: Json) -> MemoryView:
        opened = self._opened(question)
        return self._built(opened, Specification.read(question, opened))


def _dynamics(question: Json, view: MemoryView) -> str | None:
    chosen = one_of("update", question.get("update"), [*view.model.updates, None])
    return chosen or view.model.default_update


def _unit(given: Any, view: MemoryView) -> int:
    unit = whole_number("unit", given, least=0)
    if unit >= view.grid.size:
        raise InputError(f"unit= must be below {view.grid.size}")
    return unit
