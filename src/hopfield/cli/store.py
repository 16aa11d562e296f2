"""`hopfield store`: a memory file from patterns, from pairs of them, or from weights."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

import hopfield as hf
from hopfield.cli import parameters as shared
from hopfield.cli.console import say
from hopfield.cli.info import EXERCISE_CELLS, summary, textbook_hint
from hopfield.cli.parameters import choices, given, given_to, reading, refuse, sizes
from hopfield.cli.sources import Outputs, read_complete, read_outputs, sequences_in, with_subfolders
from hopfield.core.errors import InputError
from hopfield.core.options import option_names
from hopfield.core.progress import log
from hopfield.memory.kinds import KINDS, holding
from hopfield.rules.registry import chosen_rule
from hopfield.saving.archive import check_memory_path
from hopfield.saving.atomic import locked
from hopfield.saving.targets import is_stream, status_of

if TYPE_CHECKING:
    from hopfield.files.reading import PatternFiles

_FOR_PATTERNS, _FOR_PAIRS, _ORDERED = (
    holding("patterns", "frames"),
    holding("pairs"),
    holding("frames"),
)
_AUTO_FOR_PAIRS, _AUTO_FOR_WEIGHTS = "hetero", "hopfield"

PerUnit = Annotated[
    str | None,
    Option(metavar="A,B,...|FILE", help="A number for each unit, or one for all."),
]


def store(
    sources: Annotated[
        list[Path] | None, Argument(metavar="SOURCE...", help="Files or folders of patterns.")
    ] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="MEMORY.npz", help="Write here.")],
    force: Annotated[bool, Option("--force", help="Replace that file if it exists.")] = False,
    model: Annotated[
        str, Option(help=f"auto, {choices(_FOR_PATTERNS)}; for pairs, {choices(_FOR_PAIRS)}.")
    ] = "auto",
    rule: Annotated[
        str | None, Option(help=f"{shared.RULES}; with settings, as in hebb:decay=0.01.")
    ] = None,
    scale: Annotated[
        str | None,
        Option(help="Hebb's divisor: patterns, neurons or none. For modern: columns or none."),
    ] = None,
    units: Annotated[str | None, Option(help="bipolar (-1/+1) or binary (0/1).")] = None,
    tie: Annotated[str | None, Option(help="At a field of 0: keep or up.")] = None,
    degree: Annotated[int | None, Option(help="Of a dense memory's polynomial energy.")] = None,
    similarity: Annotated[
        str | None, Option(help="Of a modern network: euclidean, dot, cosine or manhattan.")
    ] = None,
    separation: Annotated[
        str | None, Option(help="Of a modern network: softmax or sparsemax.")
    ] = None,
    beta: Annotated[float | None, Option(help="A modern network's inverse temperature.")] = None,
    cyclic: Annotated[bool, Option("--cyclic", help="A sequence starts over at its end.")] = False,
    align: Annotated[
        bool | None, Option("--align/--no-align", help="Whether a recall lines pictures up.")
    ] = None,
    reject: Annotated[
        bool | None, Option("--reject/--no-reject", help="Whether a recall turns strangers away.")
    ] = None,
    keypoints: shared.Keypoints = False,
    strict: shared.Strict = False,
    thresholds: PerUnit = None,
    external_input: PerUnit = None,
    from_weights: Annotated[
        Path | None, Option(metavar="W.csv", help="A square matrix, in place of patterns.")
    ] = None,
    outputs: shared.Outputs = None,
    output_shape: Annotated[str | None, Option(metavar="HxW", help="Of one output.")] = None,
    output_labels: Annotated[str | None, Option(help="As --labels, for the outputs.")] = None,
    correct: Annotated[
        str | None, Option(help="The side that hetero repairs: input, output, both or none.")
    ] = None,
    shape: shared.Shape = None,
    resize: shared.Resize = None,
    binarize: shared.Binarize = False,
    labels: shared.LabelPlace = None,
    header: shared.HasHeader = None,
    decimal: shared.DecimalMark = None,
    array: shared.ArrayName = None,
) -> None:
    """Store patterns in the memory that suits them, and say how many are stable."""
    from hopfield.files.problems.matrices import read_matrix, read_vector

    per_unit = {"thresholds": _typed(thresholds), "external_input": _typed(external_input)}
    files = {name: path for name, path in per_unit.items() if isinstance(path, Path)}
    _check_output(output, [*(sources or []), from_weights, outputs, *files.values()], force)
    if bool(sources) == bool(from_weights):
        raise InputError("give either files of patterns, or a matrix with from_weights=")
    model, pattern_shape = model.lower(), sizes("shape", shape)
    modern = given(similarity=similarity, separation=separation, beta=beta)
    of_columns = scale and not rule and (model == "modern" or scale.lower() == "columns")
    of_hebb = scale and not of_columns
    settings = {
        "rule": chosen_rule(rule and rule.lower(), str(scale).lower()) if of_hebb else rule,
        "scale": scale if of_columns else None,
        "units": units,
        "tie": tie,
        "degree": degree,
        "cyclic": cyclic or None,
        **shared.restoring(align, keypoints, reject, strict),
        **modern,
        **per_unit,
        **{name: read_vector(path, decimal) for name, path in files.items()},
    }
    if not outputs:
        pairs_only = {"correct": correct, "output_shape": output_shape}
        refuse("single patterns", output_labels=output_labels, **pairs_only)
        if model in _FOR_PAIRS:
            raise InputError(f'model="{model}" holds pairs; give their other side with outputs=')
    if from_weights:
        kind = KINDS.get(_AUTO_FOR_WEIGHTS if model == "auto" else model)
        refuse("from_weights=", outputs=outputs)
        if kind is None or not kind.takes_weights:
            raise InputError("model= has no use with from_weights=; leave it out")
        build, settings["shape"] = cast(Any, kind.cls).from_weights, pattern_shape
        settings = given_to("from_weights=", option_names(build), **settings)
        memory = build(read_matrix(from_weights, array, decimal=decimal), **settings)
    else:
        how = reading(resize, binarize, labels, array, header, decimal)
        model = _ORDERED[0] if cyclic and model == "auto" else model
        sources = with_subfolders(sources or []) if model in _ORDERED else sources
        real = not KINDS[model].binary if model in KINDS else False if rule or outputs else None
        if modern and model == "auto" and real is None:
            real = True
        read = read_complete(sources, pattern_shape, how, real)
        if not pattern_shape:
            _refuse_lone_row(read)
        _check_output(output, [source.path for source in read.sources], force)
        if outputs:
            _check_output(output, outputs.iterdir() if outputs.is_dir() else [], force)
            paired = read_outputs(
                outputs, read, sizes("output_shape", output_shape), labels=output_labels
            )
            memory = _pairs(read, paired, model, {"correct": correct, **settings})
        else:
            settings = given(shape=read.values.shape[1:], **settings)
            patterns = sequences_in(read) if model in _ORDERED else read
            memory = hf.store(patterns, read.labels, model, **settings)
    with locked(output):
        _check_output(output, [], force)
        memory.save(output)
    hint = textbook_hint(memory) if model in ("auto", "hopfield") else None
    for notice in filter(None, [_rule_notice(memory), hint]):
        log.info("%s", notice)
    say(f"{output}: {summary(memory)}")


def _rule_notice(memory: "hf.Memory") -> str | None:
    """Which rule made the weights, and Hebb's scale if the user left that open."""
    from hopfield.memory.describing import settings_in_use

    if (rule := settings_in_use(memory, str).get("rule")) in (None, "default"):
        return None
    why = ', divided by the number of patterns; scale="none" gives the plain sum' * (rule == "hebb")
    return f"Rule: {rule}{why}."


def _check_output(output: Path, inputs: Iterable[Path | None], force: bool) -> None:
    """Before the work, and again after it, when another command may have taken the name."""
    check_memory_path(output, inputs)
    if status_of(output) and not (force or is_stream(output)):
        raise InputError(f"{output}: already exists; replace it with force=, or use `hopfield add`")


def _refuse_lone_row(read: "PatternFiles") -> None:
    """Many programs save all their patterns, or their weights, as one long row."""
    source, shape = read.sources[0], read.values.shape
    is_unnamed = source.bare or (source.drawn and not read.labels)
    if is_unnamed and len(shape) == 2 and shape[0] == 1 and shape[1] >= EXERCISE_CELLS:
        raise InputError(
            f"{source.path}: is one row of {shape[1]:,} numbers, which may be several patterns, or "
            f"weights; give one pattern's size with shape=, which is {shape[1]} if it is just one"
        )


def _typed(text: str | None) -> Any:
    """The number or the numbers in the text; anything else names a file."""
    if text is None:
        return None
    try:
        numbers = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        return Path(text)
    return numbers[0] if len(numbers) == 1 else numbers


def _pairs(
    inputs: "PatternFiles", outputs: Outputs, model: str, settings: dict[str, Any]
) -> "hf.Memory":
    if model not in ("auto", *_FOR_PAIRS):
        known = choices(f'model="{name}"' for name in _FOR_PAIRS)
        raise InputError(f"pairs go in {known}, not {model!r}")
    kind = KINDS[_AUTO_FOR_PAIRS if model == "auto" else model]
    options = given_to(f"a {kind.name} memory", kind.options, **settings)
    if options.get("correct") == "none":
        options["correct"] = None
    options |= {"shape": inputs.values.shape[1:], "output_shape": outputs.values.shape[1:]}
    return kind.build(inputs, outputs.values, inputs.labels or outputs.labels, **options)
