"""Next week's recommendations from a shop's purchase log."""

import importlib
from typing import TYPE_CHECKING, Any

from hmrec.errors import HmrecError

if TYPE_CHECKING:
    from hmrec.engine.steps import step
    from hmrec.evaluation import Evaluation
    from hmrec.project import Project
    from hmrec.result import Result

__all__ = ["Evaluation", "HmrecError", "Project", "Result", "step"]

_MODULES = {"Project": "project", "Result": "result", "Evaluation": "evaluation", "step": "engine.steps"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `hmrec --help` loads no database."""
    if name not in _MODULES:
        raise AttributeError(f"module 'hmrec' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hmrec.{_MODULES[name]}"), name)
