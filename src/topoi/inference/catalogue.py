"""The fitting methods, by name."""

from dataclasses import fields
from typing import Any

from topoi.errors import TopoiError
from topoi.inference.cvb0 import CVB0
from topoi.inference.gibbs import Gibbs
from topoi.inference.method import Method
from topoi.inference.mixture import Mixture
from topoi.inference.online import Online
from topoi.inference.plsa import PLSA

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (CVB0, Gibbs, Online, PLSA, Mixture)
}


def method_from(method: Method | str, **options: Any) -> Method:
    """Settings as they are, or those of a named method, from the options that are not None."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str) or method.lower() not in METHODS:
        raise TopoiError(
            f"There is no method {method!r}. Name one of {', '.join(METHODS)}, "
            "or give settings such as topoi.CVB0()."
        )
    kind = METHODS[method.lower()]
    given = {name: value for name, value in options.items() if value is not None}
    own = [field.name for field in fields(kind)]
    if foreign := sorted(given.keys() - own):
        raise TopoiError(
            f"The {kind.name} method has no {_flag(foreign[0])}. "
            f"Its options are {', '.join(map(_flag, own))}."
        )
    return kind(**given)


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
