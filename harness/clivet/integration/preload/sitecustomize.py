"""Every Python in a lab runs this as it starts, since this folder is on its PYTHONPATH."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys

importlib.import_module("clivet_redirect").install()

# This module hides the one that the interpreter may have of its own.
_others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
