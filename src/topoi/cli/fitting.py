"""From the command line's options to a model, for every verb that fits one."""

import shlex
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from topoi.cli.options import (
    Command,
    Options,
    method_options,
    preparing_options,
    reading_options,
    running_options,
)
from topoi.notes import log

if TYPE_CHECKING:
    from topoi.model import TopicModel


def fitting_options(command: Command) -> Command:
    """All the options that `fit_from_options` takes."""
    topics = click.option(
        "-k",
        "--topics",
        type=click.IntRange(min=1),
        metavar="N",
        help="The number of topics.  [default: chosen]",
    )
    return topics(reading_options(preparing_options(method_options(running_options(command)))))


def fit_from_options(source: Any, **options: Any) -> "TopicModel":
    """Read, prepare, fit and label."""
    import topoi
    from topoi.analysis.labels import with_labels
    from topoi.inference.catalogue import method_from

    given: Options = {"method": "cvb0", **options["method"]}
    method = method_from(**given)
    corpus = topoi.prepare(source, **options["reading"], **options["preparing"])
    model = topoi.fit(corpus, options["topics"], method=method, **options["running"])
    record = model.record
    log.info(f"Fitted {model.topic_count} topics in {len(record.trace)} sweeps; {record.stopped}.")
    command = shlex.join(["topoi", *sys.argv[1:]])
    return with_labels(replace(model, record=replace(record, command=command)))
