"""The reference pages name everything that is public, and `help()` explains it."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hopfield as hf
from hopfield.cli.app import COMMANDS
from hopfield.core.couplings import Couplings
from hopfield.core.errors import OptionError
from hopfield.core.options import option_names
from hopfield.core.weights import Factors, Matrix
from hopfield.integrations.dimod import HopfieldSampler
from hopfield.integrations.sklearn import HopfieldClassifier, HopfieldDenoiser, HopfieldImputer
from hopfield.memory.kinds import KINDS

DOCS = Path(__file__).parents[1] / "docs"


def public_callables():
    """Each public function and class, and the methods that have options."""
    found = [Couplings, Factors, Matrix, HopfieldSampler]
    found += [HopfieldClassifier, HopfieldDenoiser, HopfieldImputer]
    for module in (hf, hf.experiments, hf.plot, hf.rules, hf.theory):
        names = getattr(module, "__all__", None) or dir(module)
        found += [getattr(module, name) for name in names if not name.startswith("_")]
    found = [item for item in found if inspect.isfunction(item) or inspect.isclass(item)]
    found += [
        HopfieldSampler.sample,
        hf.experiments.Experiment.plot,
        hf.experiments.Experiment.save,
    ]
    return found + [model.cls.recall for model in KINDS.values()]


def name_of(item):
    return f"{item.__module__.split('.')[1]}.{item.__qualname__}"


def parameters_of(item):
    function = item.__init__ if inspect.isclass(item) else item
    names = inspect.signature(function).parameters if inspect.isfunction(function) else []
    return [name for name in names if name != "self" and not name.startswith("_")]


PUBLIC = public_callables()
# The library builds these, and `save_figure` hands its keywords to Matplotlib.
UNCHECKED = (hf.Attractor, hf.Report, hf.Stability, hf.Solution, hf.Tour, hf.experiments.Experiment)
UNCHECKED += (hf.Interrupted, hf.Result, hf.Problem, hf.plot.save_figure)
UNCHECKED += (hf.ModernResult, hf.PairResult, hf.PairMemory, hf.SequenceResult)
# It warns, as dimod's samplers do.
UNCHECKED += (HopfieldSampler.sample,)
# The contract's test tries these on a memory.
UNCHECKED += tuple(model.cls.recall for model in KINDS.values())


def test_each_public_name_is_in_the_reference():
    page = (DOCS / "api.md").read_text()
    public = [name for name in hf.__all__ if not name.startswith("_") and getattr(hf, name)]
    assert [name for name in public if f"`{name}" not in page] == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.__name__)
def test_each_command_is_in_the_reference(command):
    assert f"`hopfield {command.__name__} " in (DOCS / "command-line.md").read_text()
    assert inspect.getdoc(command)


@pytest.mark.parametrize("item", PUBLIC, ids=name_of)
def test_help_describes_every_argument_and_has_an_example(item):
    text, _, example = inspect.cleandoc(item.__doc__).partition(">>> ")
    entries = re.findall(r"^    (\w+(?:, \w+)*):", text, re.MULTILINE)
    described = ", ".join(entries).split(", ")
    # An experiment's `**options` are described one by one, or else as a whole.
    is_spelled_out = "options" in parameters_of(item) and "options" not in described
    wanted = option_names(item) if is_spelled_out else parameters_of(item)
    assert [name for name in wanted if name not in described] == []
    assert example
    if inspect.isfunction(item) and inspect.signature(item).return_annotation is not None:
        assert "Returns:" in text


@pytest.mark.parametrize(
    "item", [item for item in PUBLIC if parameters_of(item) and item not in UNCHECKED], ids=name_of
)
def test_an_unknown_keyword_gets_the_same_error_everywhere(item):
    with pytest.raises(OptionError, match=r"^colour= is not an option here; choose from \w+="):
        item(*([[1, 0]],) * (item is hf.store), colour=1)


def test_the_rules_are_listed_without_numba():
    code = "import sys, hopfield.cli.app; from hopfield.rules import RULES, Hebb; "
    code += "print('margin' in RULES, RULES['hebb'] is Hebb, 'numba' in sys.modules)"
    assert (
        subprocess.check_output([sys.executable, "-c", code]).split() == b"True True False".split()
    )


def test_each_row_of_the_rules_has_its_classes_own_name():
    for name, rule in hf.rules.RULES.items():
        assert (rule.name, getattr(hf.rules, rule.__name__)) == (name, rule)
