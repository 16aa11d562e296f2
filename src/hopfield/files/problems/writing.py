"""Writing a solution: a CSV table or, for a name that ends in `.tour`, a TSPLIB tour."""

import re
from collections.abc import Sequence
from numbers import Number
from pathlib import Path
from typing import Any

from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.core.wording import printable
from hopfield.files.problems.problem import numbered
from hopfield.files.text.lines import write_csv
from hopfield.optimize.solutions import Solution, Tour
from hopfield.saving.atomic import replacing
from hopfield.saving.targets import check_suffix

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@known_options
def write_solution(
    path: FilePath, solution: Solution | Tour, names: Sequence[str] | None = None
) -> None:
    """Write what a solver found, as a table or as a TSPLIB tour.

    Args:
        path: .csv or .txt, for the columns `name,state`, or for a tour `stop,name`; or .tour,
            for a TSPLIB tour, which numbers the cities from 1.
        solution: a `Solution` or a `Tour`.
        names: of the nodes, variables or cities, such as `Problem.names`. By default 1, 2, 3...

    Example:
        >>> from pathlib import Path
        >>> found = hf.solve_qubo([[-1, 3], [0, -2]], rng=0)
        >>> hf.write_solution("best.csv", found, ["a", "b"])
        >>> print(Path("best.csv").read_text())
        name,state
        a,0
        b,1
    """
    values = (solution.tour if isinstance(solution, Tour) else solution.state).tolist()
    names = numbered(len(values)) if names is None else list(map(_harmless, names))
    if len(names) != len(values):
        raise InputError(f"names has {len(names)} entries, but the solution has {len(values)}")
    if solution_format(path, isinstance(solution, Tour)) == ".tour":
        is_open = isinstance(solution, Tour) and not solution.closed
        _write_tsplib_tour(path, values, f"{solution.value}{', open' if is_open else ''}")
    elif isinstance(solution, Tour):
        write_csv(path, [("stop", "name"), *enumerate((names[city] for city in values), 1)])
    else:
        others = solution.states[1:].tolist()
        header = ("name", "state", *(f"state_{rank + 2}" for rank in range(len(others))))
        write_csv(path, [header, *zip(names, values, *others, strict=True)])


def solution_format(path: FilePath, tour: bool) -> str:
    """The file's suffix. Call it early, to refuse a bad one before the work."""
    suffixes = (".csv", ".txt", ".tour") if tour else (".csv", ".txt")
    return check_suffix(path, "a solution", *suffixes)


def _harmless(name: Any) -> Any:
    """A name that cannot steer a terminal. Its own spaces and joiners stay, so it still matches."""
    if isinstance(name, Number):
        return name
    return _CONTROLS.sub(lambda found: printable(found[0]), str(name))


def _write_tsplib_tour(path: FilePath, tour: list[int], length: str) -> None:
    lines = [
        f"NAME : {printable(Path(path).name)}",
        f"COMMENT : Length {length}",
        "TYPE : TOUR",
        f"DIMENSION : {len(tour)}",
        "TOUR_SECTION",
        *(str(city + 1) for city in tour),
        "-1",
        "EOF\n",
    ]
    with replacing(path) as file:
        file.write("\n".join(lines).encode())
