"""The arguments that several commands share, and their checks."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hopfield import rules
from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError
from hopfield.dynamics import plan
from hopfield.saving.targets import check_outputs


def choices(names: Iterable[str]) -> str:
    """`a, b or c`, for a help text."""
    return " or ".join(", ".join(names).rsplit(", ", 1))


ReadingOption = partial(Option, rich_help_panel="How to read the files")
RULES = choices(rules.RULES)
UPDATES = choices(plan.UPDATES)

MemoryFile = Annotated[Path, Argument(metavar="MEMORY.npz", help="A file from `hopfield store`.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Force = Annotated[
    bool, Option("--force", help="Replace files in an output folder, or out-1.png for out.png.")
]
Shape = Annotated[
    str | None, ReadingOption(metavar="HxW", help="Of one pattern, as the files hold it.")
]
Resize = Annotated[str | None, ReadingOption(metavar="HxW", help="Scale to this height and width.")]
Binarize = Annotated[bool, ReadingOption("--binarize", help="Make grey levels and colours binary.")]
LabelPlace = Annotated[
    str | None,
    ReadingOption(
        metavar="COLUMN", help="A table's labels: a column's name, first, last, one-hot or none."
    ),
]
HasHeader = Annotated[
    bool | None,
    ReadingOption("--header/--no-header", help="Whether a first row of numbers names the columns."),
]
DecimalMark = Annotated[
    str | None, ReadingOption(metavar=".|,", help="The decimal mark of numbers like 1.250.")
]
ArrayName = Annotated[
    str | None, ReadingOption(metavar="NAME", help="Which array of a file, or sheet of a workbook.")
]
Outputs = Annotated[
    Path | None, Option(help="A file or folder with the pattern that each input is paired with.")
]
Keypoints = Annotated[
    bool, Option("--keypoints", help="Also find crops and any turn. It needs the extra `photos`.")
]
Strict = Annotated[bool, Option("--strict", help="Only a copy counts; a look-alike is unfamiliar.")]
Cores = Annotated[int | None, Option(help="By default, all cores.")]


def sizes(name: str, text: str | None) -> tuple[int, ...] | None:
    """`28x28` as a shape."""
    if text is None:
        return None
    if not re.fullmatch(r"\d{1,9}(\s*[xX\u00d7*, ]\s*\d{1,9})*", text.strip()):
        raise InputError(f"{name}= must be a height and a width such as 28x28, not {text!r}")
    return tuple(map(int, re.findall(r"\d+", text)))


def reading(
    resize: str | None,
    binarize: bool,
    labels: str | None,
    array: str | None,
    header: bool | None,
    decimal: str | None,
) -> dict[str, Any]:
    """The keywords that `read_patterns` and `read_probes` share."""
    return {
        "resize": sizes("resize", resize),
        "binarize": binarize,
        "labels": labels and labels.lower(),
        "header": header,
        "decimal": decimal,
        "array": array,
    }


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave, with names in lower case."""
    return {
        name: value.lower() if isinstance(value, str) else value
        for name, value in options.items()
        if value is not None
    }


def given_to(what: str, takes: Collection[str], **options: Any) -> dict[str, Any]:
    """As `given`, but refuses an option that is not among those which `what` takes."""
    options = given(**options)
    refuse(what, **{name: True for name in options if name not in takes})
    return options


def refuse(what: str, **options: Any) -> None:
    """Refuse any of these options that was given."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"{name}= has no use with {what}; leave it out")


def spare(
    inputs: Iterable[Path | None], *files: Path | None, file_or_folder: FilePath | None = None
) -> None:
    """Refuse, before the work, the outputs that would be refused after it."""
    is_folder = file_or_folder and Path(file_or_folder).is_dir()
    check_outputs(inputs, None if is_folder else file_or_folder, *files)


def restoring(
    align: bool | None, keypoints: bool, reject: bool | None, strict: bool
) -> dict[str, Any]:
    """The library's `align=` and `reject=` for these flags."""
    if keypoints and align is False:
        raise InputError("--keypoints is a way to line up; leave out it or --no-align")
    if strict and reject is False:
        raise InputError("--strict is a way to reject; leave out it or --no-reject")
    return {"align": "keypoints" if keypoints else align, "reject": 0.05 if strict else reject}
