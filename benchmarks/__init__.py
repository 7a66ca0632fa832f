"""Run each from the top of a clone, as `python -m benchmarks.run`. They use the tests' judges."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
