"""The `hopfield` command: its subcommands, and how errors and notices reach the user.

A subcommand's module imports the library inside its function, so that `--help` stays instant.
"""

import atexit
import gc
import inspect
import io
import logging
import re
import sys
from collections.abc import Callable, Collection
from typing import Annotated

import typer

from hopfield.cli.add_forget import add, forget
from hopfield.cli.console import say
from hopfield.cli.demo import demo
from hopfield.cli.experiment import experiment
from hopfield.cli.info import check, info
from hopfield.cli.play import play
from hopfield.cli.recall import recall
from hopfield.cli.solve import solve
from hopfield.cli.store import store
from hopfield.core.errors import HopfieldError
from hopfield.core.progress import log
from hopfield.core.version import __version__
from hopfield.core.wording import printable
from hopfield.memory.kinds import KINDS

COMMANDS: list[Callable[..., None]] = [
    demo,
    store,
    recall,
    info,
    add,
    forget,
    check,
    solve,
    experiment,
    play,
]

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command()(command)


@app.callback(invoke_without_command=True)
def hopfield(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Store patterns in a Hopfield network, and restore them from noisy or partial cues."""
    if version:
        say(f"hopfield {__version__}")


def main() -> None:
    """Run the command line, and turn any expected failure into one line."""
    atexit.register(gc.freeze)  # a last collection of Numba's objects takes a third of a second
    options = {name for command in COMMANDS for name in inspect.signature(command).parameters}
    notices = logging.StreamHandler()
    notices.setFormatter(Respelling(options))
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # On Windows, Typer expands wildcards only in arguments that it reads itself.
    arguments = None if sys.argv[1:] else ["--help"]
    try:
        sys.exit(app(arguments, prog_name="hopfield", standalone_mode=False))
    except typer.TyperException as error:
        log.error("error: %s See --help.", " ".join(error.format_message().split()))
        sys.exit(2)
    except (HopfieldError, OSError) as error:
        log.error("error: %s", error)
    except MemoryError:
        log.error("error: this machine ran out of memory; use fewer or smaller patterns")
    sys.exit(1)


_PHRASES = {
    "hf.store": "`hopfield store`",
    "hf.plot.weights": "--picture weights",
    "rng=": "--seed",
    "header=False": "--no-header",
}
_MODEL_OF = {row.path.partition(":")[2]: row.name for row in KINDS.values()}
# A class stays a class as a noun ("an hf.BAM"), or in a call.
_CLASS = re.compile(rf"(?<!an )hf\.({'|'.join(_MODEL_OF)})\b(?!\.\w|\()")
_OPTION = re.compile(r"""(?<![^\s(])([a-z_]+)=(?:"([\w:=-]+)"|\(([\d, ]+)\)|True|(?![\w'"]))""")


class Respelling(logging.Formatter):
    """A message as one line, in these options' own terms: `rule="hebb"` becomes `--rule hebb`."""

    def __init__(self, options: Collection[str]) -> None:
        super().__init__()
        self._options = options

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        for phrase, respelled in _PHRASES.items():
            message = message.replace(phrase, respelled)
        message = _CLASS.sub(lambda found: f"--model {_MODEL_OF[found[1]]}", message)
        return printable(_OPTION.sub(self._as_flag, message))

    def _as_flag(self, found: re.Match[str]) -> str:
        name, word, sizes = found.groups()
        if name not in self._options:
            return found[0]
        value = word or "x".join(re.findall(r"\d+", sizes or ""))
        return f"--{name.replace('_', '-')} {value}".strip()
