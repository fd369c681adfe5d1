"""`python -m briskblas` puts this folder on PYTHONPATH, so that each Python imports the package as it starts."""

import os
import sys

sys.path.remove(os.path.dirname(__file__))
try:  # noqa: SIM105
    __import__("briskblas")
except ImportError:  # a child may be of another environment, and has the preload alone
    pass

# The environment's own module of this name runs too. If there is none, Python overlooks the error.
del sys.modules["sitecustomize"]
__import__("sitecustomize")
