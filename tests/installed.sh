#!/bin/sh
# The main job, with the `hopfield` and `python` on the PATH, in an empty folder.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

hopfield demo | grep "The default rule keeps 26"
python -c "import hopfield as hf; hf.write_patterns('letters', *hf.letters())"
hopfield store letters -o letters.npz | grep "26 stable"
hopfield recall letters.npz letters/R.png --noise 0.2 --seed 0 --json | grep '"label": "R"'
python -c "import importlib.resources as r; assert (r.files('hopfield') / 'py.typed').is_file()"
