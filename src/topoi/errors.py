"""The error that a user can put right."""

import importlib
from numbers import Integral
from types import ModuleType
from typing import Any


class TopoiError(ValueError):
    """Bad input or settings. The message names the cause and the fix."""


def whole_number(name: str, value: Any, least: int) -> int:
    """Return `value` as an int, if it is one and at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TopoiError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TopoiError(
            f"{purpose} needs the '{extra}' extra. Run: pip install {_requirements(extra)}\n"
            f'Or, in topoi\'s source folder: pip install ".[{extra}]"'
        ) from error


def _requirements(extra: str) -> str:
    """An extra's own packages: whoever installed a wheel or a git URL has no source folder."""
    from importlib.metadata import requires

    listed = (each.partition(";") for each in requires("topoi") or ())
    return " ".join(f'"{name.strip()}"' for name, _, marker in listed if extra in marker)
