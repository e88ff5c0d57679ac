"""Stands for another build: the package next on the search path, under another version."""

import importlib
import sys
from pathlib import Path

sys.path.remove(str(Path(__file__).parents[1]))
del sys.modules["ingot"]
importlib.import_module("ingot").__version__ = "of yesterday"
