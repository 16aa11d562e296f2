"""An experiment's folder: its settings, and each trial as soon as it is finished.

`trials.csv` only ever grows, by whole lines, so a kill can spoil no more than its last line.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, FilePath
from hopfield.core.errors import InputError, accessing
from hopfield.experiments.measures import UNIT
from hopfield.saving.atomic import locked, replacing
from hopfield.saving.targets import check_outputs

SETTINGS, TRIALS, TABLE, HALFWAY = "settings.json", "trials.csv", "table.csv", "halfway.csv"
FIGURES = "figure.png", "figure.pdf"

_RESULTS = (TRIALS, TABLE, HALFWAY, *FIGURES)
_ROW_AND_TRIAL, _MEASURE = rb"(\d{1,15}),(\d{1,15})", rb",(-?\d{1,12}\.\d{6})"


@contextmanager
def claimed(folder: FilePath, settings: dict[str, Any]) -> Iterator[None]:
    """Keep the folder for the experiment with these settings. Another run waits its turn."""
    check_outputs([], *(Path(folder, name) for name in _RESULTS))
    with locked(Path(folder, SETTINGS)):
        _claim(folder, settings)
        try:
            yield
        finally:
            _release(folder)


def saved_settings(folder: FilePath) -> dict[str, Any] | None:
    """The settings that the folder was begun with; None if it is new."""
    path = Path(folder, SETTINGS)
    with accessing(folder):
        if not path.exists():
            return None
        text = path.read_bytes()
    try:
        return dict(json.loads(text))
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} is not an experiment's settings; use a new folder") from error


def saved_trials(folder: FilePath, measures: tuple[str, ...]) -> Iterator[tuple[int, Array, Array]]:
    """Each saved row of the table, with one trial and its outcome. A damaged line is left out."""
    whole_line = re.compile(_ROW_AND_TRIAL + _MEASURE * len(measures) + rb"\r?\n")
    path = Path(folder, TRIALS)
    with accessing(path):
        if not path.exists():
            return
        with path.open("r+b") as file:
            line = b"\n"
            for line in file:
                if found := whole_line.fullmatch(line):
                    row, trial, *outcome = (int(cell.replace(b".", b"")) for cell in found.groups())
                    yield row, np.array([trial]), np.array([outcome])
            if not line.endswith(b"\n"):
                file.truncate(file.seek(-len(line), os.SEEK_END))


def save_trials(
    folder: FilePath, measures: tuple[str, ...], rows: list[tuple[int, Array, Array]]
) -> None:
    """Append trials, in one write."""
    header = ",".join(("row", "trial", *measures)) + "\n"
    line = "%d,%d" + ",%.6f" * len(measures) + "\n"
    lines = "".join(
        line % (row, trial, *outcome)
        for row, trials, outcomes in rows
        for trial, outcome in zip(trials.tolist(), (outcomes / UNIT).tolist(), strict=True)
    )
    path = Path(folder, TRIALS)
    with accessing(path), path.open("ab") as file:
        file.write((lines if file.tell() else header + lines).encode())


def _claim(folder: FilePath, settings: dict[str, Any]) -> None:
    """Write the settings, unless the folder holds other results, which are never touched."""
    text = _as_text(settings)
    if (saved := saved_settings(folder)) is None:
        with accessing(folder):
            for name in _RESULTS:
                if Path(folder, name).exists():
                    raise InputError(f"{folder} has a {name} but no {SETTINGS}; use a new folder")
            with replacing(Path(folder, SETTINGS)) as file:
                file.write(text.encode())
        return
    # The version only records which release began the folder.
    wanted = json.loads(text) | {"version": saved.get("version")}
    wanted |= {name: None for name in ("threshold_of", "temperature_unit") if name not in wanted}
    if "fingerprints" in saved:
        del wanted["digests"]  # Releases before 0.3 told the user's functions apart in another way.
    for name, value in wanted.items():
        if saved.get(name) != value:
            raise InputError(
                f"{folder} holds results from other settings ({_change(name, saved, value)}); "
                "use a new folder, or the same settings to go on with that run"
            )


def _release(folder: FilePath) -> None:
    """Undo `_claim` if the folder holds no results, so that mended settings may use it."""
    if not any(Path(folder, name).exists() for name in (TRIALS, TABLE)):
        Path(folder, SETTINGS).unlink(missing_ok=True)


def _as_text(settings: dict[str, Any]) -> str:
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in settings.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _change(name: str, saved: dict[str, Any], value: Any) -> str:
    if name == "digests":
        return "your function now gives other weights or patterns"
    if name == "threshold_of":
        return "one has the correlation, and the other the overlap of release 0.1"
    told = f"{name} was {json.dumps(saved.get(name))}, and is now {json.dumps(value)}"
    return told if len(told) < 100 else f"the {name.replace('_', ' ')} differ"
