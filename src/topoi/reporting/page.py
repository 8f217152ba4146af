"""The explorer: one HTML file that holds everything it shows."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from topoi.analysis.judging.evaluation import evaluate
from topoi.analysis.labelling.labels import with_labels
from topoi.errors import TopoiError
from topoi.files import PathLike, check_replaceable, expanded, replacing
from topoi.machine import command_line, usable_cores
from topoi.model import TopicModel
from topoi.notes import log
from topoi.reporting.frame import GENERATOR, frame
from topoi.reporting.inclusion import shown_columns
from topoi.reporting.making import making_part
from topoi.reporting.packing import BATCH_CHUNKS, packed_json, text_parts
from topoi.reporting.pairs import associations_part
from topoi.reporting.panels import Panels

MOST_TOPICS = 1000
_MOST_THREADS = 6
# The slowest come first, so that the threads finish together.
_PANELS = (
    "neighbours", "documents", "comparisons", "timeline", "words", "passages", "quality", "heat",
)  # fmt: skip


def report(
    model: TopicModel,
    path: PathLike = "report.html",
    *,
    text: bool = True,
    columns: Sequence[str] | None = None,
    title: str | None = None,
    model_path: PathLike | None = None,
) -> Path:
    """Write the explorer, a page that works offline, and return its path.

    text: whether the page holds the documents' text. Without it, it also has no excerpts, no
        examples in its notes, and no columns of text but those named in `columns`.
    columns: the only columns of the user's to include, besides the id and the date.
    model_path: the model's file, to name in the commands that the page suggests.
    """
    if not isinstance(model, TopicModel):
        raise TopoiError("report needs a model. Get one from fit or load, or use explore.")
    check_topic_count(model.topic_count)
    check_page_path(path)
    shown = shown_columns(model.corpus, text, columns)
    model, title = with_labels(model), title or "What is in these documents"
    model_name = command_line(Path(model_path).name) if model_path else "MODEL"
    # The products here are small, and BLAS's own threads would spin on cores that ours need.
    with (
        _quietly(),
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool,
        replacing(path) as file,
    ):
        try:
            # These need not wait for the choice of documents.
            framing, quality = pool.submit(frame, title), pool.submit(evaluate, model, runs=0)
            tasks = [pool.submit(_part, "associations", partial(associations_part, model))]
            panels = Panels(model, text, shown, quality)
            tasks += map(pool.submit, _tasks(panels, title, model_name))
            before, after = framing.result()
            file.write(before)
            for task in tasks:
                for name, data in task.result().items():
                    opening = f'<script type="text/plain" id="part-{name}">'
                    file.writelines([opening.encode(), data, b"</script>\n"])
            file.write(after)
        finally:
            pool.shutdown(cancel_futures=True)
    _announce(panels, path)
    return expanded(path)


def check_topic_count(count: int | None) -> None:
    """Refuse more topics than the page can show."""
    if isinstance(count, Integral) and count > MOST_TOPICS:
        raise TopoiError(
            f"The explorer shows up to {MOST_TOPICS:,} topics, not {count:,}. Ask for fewer with "
            "-k, or use 'topoi fit' and 'topoi topics', which have no such limit."
        )


def check_page_path(path: PathLike) -> None:
    """Refuse a path that cannot be written, or that holds something other than a page of ours."""
    check_replaceable(path, GENERATOR.encode(), "page")


def _tasks(panels: Panels, title: str, model_name: str) -> Iterator[Callable[[], dict[str, bytes]]]:
    for name in _PANELS:
        yield partial(_part, name, getattr(panels, name))
    yield lambda: {"summary": packed_json(panels.summary(title, model_name))}
    yield partial(_part, "making", partial(making_part, panels.model, panels.text))
    for first in range(0, len(panels.edges) - 1, BATCH_CHUNKS):
        edges = panels.edges[first : first + BATCH_CHUNKS + 1]
        yield partial(text_parts, panels.model, panels.rows, edges, first)


def _part(name: str, make: Callable[[], Any]) -> dict[str, bytes]:
    """One panel's data, or the reason that it has none. Its failure costs only that panel."""
    try:
        return {name: packed_json(make())}
    except TopoiError as error:
        why = str(error)
    except Exception as error:
        why = f"This could not be worked out, through a fault in topoi ({type(error).__name__})."
        log.error(f"The page lacks its {name}: {error!r}")
    return {name: packed_json({"why": why})}


@contextmanager
def _quietly() -> Iterator[None]:
    """The analyses' remarks are about their own commands' options; the page makes its own."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def _announce(panels: Panels, path: PathLike) -> None:
    if panels.text:
        log.info(f"Wrote {path}. It holds the documents' text; --no-text leaves that out.")
    else:
        log.info(f"Wrote {path}. {panels.text_notice}")
    if len(panels.rows) < len(panels.corpus):
        log.warning(
            f"To stay small, the page holds the {len(panels.rows):,} most typical of the "
            f"{len(panels.corpus):,} documents. 'topoi search' and 'topoi select' reach them all."
        )
