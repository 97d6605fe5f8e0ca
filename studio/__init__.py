"""Lean Task Studio: curate Lean 4 benchmark tasks in the Vero format."""

import sys

from studio.moved import MovedModules

__version__ = "0.1.0"

sys.meta_path.append(MovedModules())
