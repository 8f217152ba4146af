"""A name for every topic: the user's own, or else a suggested label."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.model import TopicModel
from topoi.notes import log
from topoi.spreadsheet import FORMULA_START

LONGEST_NAME = 200

_suggested: WeakKeyDictionary[TopicModel, tuple[str, ...]] = WeakKeyDictionary()


def with_labels(model: TopicModel) -> TopicModel:
    """The model with its suggested labels worked out."""
    return model if model.labels is not None else replace(model, labels=_suggestions(model))


def labels(model: TopicModel) -> list[str]:
    """What to call each topic: the user's name for it, or else the suggested label."""
    return [model.names.get(topic, text) for topic, text in enumerate(_suggestions(model))]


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
    for text in sorted({shown[topic] for topic in names if shown.count(shown[topic]) > 1}):
        alike = ", ".join(str(topic) for topic, each in enumerate(shown) if each == text)
        log.warning(f'Topics {alike} have the same name, "{text}".')
    return named


def read_names(path: PathLike) -> dict[int, str]:
    """The names in a table with the columns topic and label."""
    from topoi.reading.sources import collect

    table = collect(Path(path), need_text=False).table
    columns = {name.strip().lower(): name for name in table.columns}
    if not {"topic", "label"} <= columns.keys():
        raise TopoiError(f"{path} must have the columns topic and label.")
    names: dict[int, str] = {}
    for topic, text in table.select(columns["topic"], columns["label"]).iter_rows():
        names[int(topic)] = re.sub(f"^'(?={FORMULA_START[1:]})", "", str(text or ""))
    return names


def _suggestions(model: TopicModel) -> tuple[str, ...]:
    if model.labels is not None:
        return model.labels
    if model not in _suggested:
        from topoi.analysis.naming import suggest_labels

        _suggested[model] = suggest_labels(model)
    return _suggested[model]
