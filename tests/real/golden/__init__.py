"""Golden files: everything that heaproot prints and writes for fixed commands on the inputs in fixtures/dumps.

cases.py lists the commands, inputs.py provides the files that they name, and transcript.py runs them.
scripts/update-golden rewrites tests/golden/*/*.txt.
"""

from .cases import CASES
from .inputs import Inputs
from .transcript import golden_file, transcript

__all__ = ["CASES", "Inputs", "golden_file", "transcript"]
