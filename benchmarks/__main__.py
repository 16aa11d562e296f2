"""Regenerate results.md: `python -m benchmarks [TOPIC...]`.

The page holds a pair of `<!-- topic -->` and `<!-- /topic -->` marks for each module here. Each
topic runs in a process of its own, with BLAS held to one thread unless the topic asks for more.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).with_name("results.md")
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")

for topic in sys.argv[1:] or re.findall(r"<!-- (\w+) -->", PAGE.read_text()):
    code = f"from benchmarks.{topic} import report; print(report())"
    section = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | ONE_THREAD, text=True
    )
    print(section, flush=True)
    before, opening, rest = PAGE.read_text().partition(f"<!-- {topic} -->\n")
    _, closing, after = rest.partition(f"<!-- /{topic} -->")
    PAGE.write_text(before + opening + section.rstrip() + "\n" + closing + after)
