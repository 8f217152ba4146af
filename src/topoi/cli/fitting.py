"""From the command line's options to a model, for every verb that fits one."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from topoi.cli.options import (
    Command,
    Options,
    method_options,
    plan_options,
    preparing_options,
    reading_options,
    running_options,
)
from topoi.errors import TopoiError
from topoi.files import expanded
from topoi.machine import command_line
from topoi.notes import log

if TYPE_CHECKING:
    from topoi.model import TopicModel


def fitting_options(command: Command) -> Command:
    """All the options that `fit_from_options` takes."""
    for group in (running_options, method_options, preparing_options, reading_options):
        command = group(command)
    return plan_options(command)


def fit_from_options(
    source: Any,
    output: str | Path | None = None,
    needed_columns: Iterable[str] = (),
    **options: Options,
) -> "TopicModel":
    """Read, prepare, fit and label. With `output`, also keep checkpoints and save the model."""
    import topoi
    from topoi.analysis.filters import own_column
    from topoi.analysis.labelling.labels import with_labels
    from topoi.inference.catalogue import method_from
    from topoi.inference.cluster import connected, on_cluster
    from topoi.inference.memory import memory_limit
    from topoi.resuming import prepare_or_resume
    from topoi.workflow import checked_method

    plan, running = options["plan"], options["running"]
    preparing = options["reading"] | options["preparing"] | {"threads": running.get("threads")}
    method = method_from(**{"method": "cvb0"} | options["method"])
    checked_method(method, plan.get("seed_words"))
    memory_limit(running.get("memory"))  # a slip is reported before the files are read
    folder = _checkpoint_folder(plan, output)
    with ExitStack() as stack:
        if folder:
            stack.enter_context(_keeping_on_failure(folder))
        client = stack.enter_context(connected(plan["cluster"])) if "cluster" in plan else None
        mapper, resume = client and on_cluster(client), bool(plan.get("resume"))
        corpus = prepare_or_resume(source, preparing, mapper, folder, resume, running.get("memory"))
        for name in needed_columns:
            own_column(corpus, name)
        settings: Options = plan | running | {"cluster": client, "checkpoint": folder}
        model = topoi.fit(corpus, method=method, keep_checkpoint=True, **settings)
        record = replace(model.record, command=command_line("topoi", *sys.argv[1:]))
        topics = f"{model.topic_count} topic" + "s" * (model.topic_count > 1)
        log.info(f"Fitted {topics} in {len(record.trace)} sweeps; {record.stopped}.")
        model = with_labels(replace(model, record=record))
        if output is not None:
            topoi.save(model, output)
    return model


@contextmanager
def _keeping_on_failure(folder: Path) -> Iterator[None]:
    """Checkpoints stay until the model is safely saved."""
    from topoi.inference.checkpoints import check_folder, clear_checkpoints, has_checkpoints

    check_folder(folder)
    try:
        yield
    except BaseException:
        if has_checkpoints(folder):
            log.info(
                f"Progress is kept in {folder}, which may hold the documents' text. "
                "Add --resume to the command that made it, or delete the folder."
            )
        else:
            clear_checkpoints(folder)
        raise
    clear_checkpoints(folder)


def _checkpoint_folder(plan: Options, output: str | Path | None) -> Path | None:
    named = plan.get("checkpoint")
    if named is None and output is not None:
        # Hidden, so that it is not read as documents if it lies among them.
        path = expanded(output)
        return path.with_name(f".{path.name}.checkpoint")
    if named in (None, "none"):
        if plan.get("resume"):
            raise TopoiError("--resume needs the -o, or the --checkpoint, of the interrupted fit.")
        return None
    return expanded(str(named))
