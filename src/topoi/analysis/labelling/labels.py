"""A name for every topic: the user's own, or else a suggested label."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

from topoi.analysis.verbs import needs_model
from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.model import TopicModel
from topoi.notes import log

LONGEST_NAME = 200

_suggested: WeakKeyDictionary[TopicModel, tuple[str, ...]] = WeakKeyDictionary()


def with_labels(model: TopicModel) -> TopicModel:
    """The model with its suggested labels worked out."""
    return model if model.labels is not None else replace(model, labels=_suggestions(model))


def labels(model: TopicModel) -> list[str]:
    """What to call each topic: the user's name for it, or else the suggested label."""
    return [model.names.get(topic, text) for topic, text in enumerate(_suggestions(model))]


@needs_model
def label(model: TopicModel, topic: int, text: str) -> TopicModel:
    """The model with a topic named. An empty name brings back the suggested label."""
    return with_names(model, {topic: text})


def with_names(model: TopicModel, names: Mapping[int, str]) -> TopicModel:
    """The model with several topics named, as by `label`."""
    kept = dict(model.names)
    for topic, text in names.items():
        if not isinstance(text, str):
            raise TopoiError(f"A topic's name must be a string, not {text!r}.")
        name = " ".join(text.encode(errors="replace").decode().split())
        if len(name) > LONGEST_NAME:
            raise TopoiError(
                f"The name for topic {topic} has {len(name):,} characters. "
                f"Shorten it to {LONGEST_NAME} or fewer."
            )
        kept[model.check_topic(topic)] = name
    named = replace(with_labels(model), names={key: name for key, name in kept.items() if name})
    shown = labels(named)
    uses = Counter(shown)
    for text in sorted({shown[topic] for topic in names if uses[shown[topic]] > 1}):
        alike = ", ".join(str(topic) for topic, each in enumerate(shown) if each == text)
        log.warning(f'Topics {alike} have the same name, "{text}".')
    return named


def read_names(path: PathLike) -> dict[int, str]:
    """The names in a table with the columns topic and label."""
    from topoi.analysis.lists import read_columns

    names: dict[int, str] = {}
    for number, text in read_columns(path, "topic", "label"):
        if not (whole := re.fullmatch(r"\s*([0-9]{1,9})(?:[.,]0*)?\s*", number)):
            raise TopoiError(f"In {path}, the topic of {text!r} is {number!r}. Give its number.")
        if names.setdefault(int(whole[1]), text) != text:
            raise TopoiError(f"In {path}, topic {whole[1]} has two labels. Keep one.")
    return names


def _suggestions(model: TopicModel) -> tuple[str, ...]:
    if model.labels is not None:
        return model.labels
    if model not in _suggested:
        from topoi.analysis.labelling.naming import suggest_labels

        _suggested[model] = suggest_labels(model)
    return _suggested[model]
