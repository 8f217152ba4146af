"""The error that a user can put right."""

import importlib
from types import ModuleType


class TopoiError(ValueError):
    """Bad input or settings. The message names the cause and the fix."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TopoiError(
            f"{purpose} needs the '{extra}' extra. "
            f'In topoi\'s source folder, run: pip install ".[{extra}]"'
        ) from error
