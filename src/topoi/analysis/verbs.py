"""The check that each public verb makes of its first argument."""

from collections.abc import Callable
from functools import wraps
from os import PathLike
from typing import ParamSpec, TypeVar

from topoi.errors import TopoiError
from topoi.model import TopicModel

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def needs_model(verb: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse a file's name or a corpus in the place of `model`, and say how to get one."""

    @wraps(verb)
    def checked(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        model = given[0] if given else named.get("model")
        if not isinstance(model, TopicModel):
            maker = "load(path)" if isinstance(model, str | PathLike) else "fit(documents)"
            raise TopoiError(
                f"{verb.__name__} takes a model, not {type(model).__name__}. "
                f"Get one with topoi.{maker}."
            )
        return verb(*given, **named)

    return checked
