"""One method for each question that the page asks. A question is a JSON object."""

import functools
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from hopfield.core.errors import InputError
from hopfield.core.options import one_of, real_number, whole_number
from hopfield.playground.film import film, still
from hopfield.playground.network import Network
from hopfield.playground.opening import Opening
from hopfield.playground.recipes import Recipe, build, labelled
from hopfield.playground.upload import fitted
from hopfield.playground.weights import matrix_picture, unit_picture

Json: TypeAlias = dict[str, Any]

_KEPT_NETWORKS = 10


class Answers:
    """Questions about the opened memory, or about one that a `Recipe` in the question makes."""

    def __init__(self, opening: Opening) -> None:
        self._opening, self._grid = opening, opening.grid
        self._built = functools.lru_cache(_KEPT_NETWORKS)(self._build)

    def opening(self, question: Json) -> Json:
        """What the page starts from."""
        return self._opening.description

    def network(self, question: Json) -> Json:
        """Which patterns are stable, and which controls apply."""
        return self._network(question).report

    def measure(self, question: Json) -> Json:
        """The energy and overlaps of `probe`."""
        network = self._network(question)
        return still(network, network.grid.decode(question.get("probe")))

    def recall(self, question: Json) -> Json:
        """The film of `probe`'s recall, with `update` or at `temperature`."""
        network = self._network(question)
        probe = network.grid.decode(question.get("probe"))
        update = one_of("update", question.get("update"), [*network.updates, None])
        most = network.report["hottest"]
        temperature = real_number("temperature", question.get("temperature", 0), most=most)
        return film(network, probe, update or network.usual_update, temperature)

    def matrix(self, question: Json) -> Json:
        """The weight matrix."""
        return matrix_picture(self._network(question).weights)

    def unit(self, question: Json) -> Json:
        """The weights from `unit`."""
        unit = whole_number("unit", question.get("unit"), least=0)
        if unit >= self._grid.size:
            raise InputError(f"unit= must be below {self._grid.size}")
        return unit_picture(self._network(question).weights, unit)

    def noise(self, question: Json) -> Json:
        """`probe`, with a `share` of its cells changed."""
        return {"cells": self._grid.with_noise(question.get("probe"), question.get("share"))}

    def picture(self, data: bytes) -> Json:
        """An image file, fitted to the board."""
        return {"cells": fitted(data, self._grid)}

    def memory(self, question: Json) -> bytes:
        """The memory file, with the patterns' `names`."""
        recipe = Recipe.read(question, self._opening)
        memory = labelled(self._built(recipe).memory, self._opening, recipe, question.get("names"))
        with tempfile.TemporaryDirectory() as folder:
            memory.save(path := Path(folder, "memory.npz"))
            return path.read_bytes()

    def _network(self, question: Json) -> Network:
        return self._built(Recipe.read(question, self._opening))

    def _build(self, recipe: Recipe) -> Network:
        return Network.of(build(self._opening, recipe), self._grid)
