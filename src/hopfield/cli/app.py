"""The `hopfield` command: its subcommands, and how errors and notices reach the user.

A subcommand's module imports the library inside its function, so that `--help` stays instant.
"""

import logging
import re
import sys

import typer

from hopfield.cli.check import check
from hopfield.cli.experiment import experiment
from hopfield.core.errors import HopfieldError
from hopfield.core.progress import log
from hopfield.core.text import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


@app.callback()
def hopfield() -> None:
    """Store patterns in a Hopfield network, and restore them from noisy or partial cues."""


app.command()(check)
app.command()(experiment)


def main() -> None:
    """Run the command line, and turn any expected failure into one line."""
    notices = logging.StreamHandler()
    notices.setFormatter(_Notice())
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    try:
        app()
    except HopfieldError as error:
        log.error("error: %s", error)
        sys.exit(1)


class _Notice(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(re.sub(r'\b([a-z_]+)=(?:"(\w+)")?', _as_flag, record.getMessage()))


def _as_flag(option: re.Match[str]) -> str:
    return f"--{option[1].replace('_', '-')} {option[2] or ''}".strip()
