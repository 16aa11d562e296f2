"""The reference pages name everything that is public."""

import inspect
from pathlib import Path

import pytest

import hopfield as hf
from hopfield.cli.app import COMMANDS

DOCS = Path(__file__).parents[1] / "docs"


def test_each_public_name_is_in_the_reference():
    page = (DOCS / "api.md").read_text()
    public = [name for name in hf.__all__ if not name.startswith("_") and getattr(hf, name)]
    assert [name for name in public if f"`{name}" not in page] == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.__name__)
def test_each_command_is_in_the_reference(command):
    assert f"`hopfield {command.__name__} " in (DOCS / "command-line.md").read_text()
    assert inspect.getdoc(command)
