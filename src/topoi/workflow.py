"""The verbs that span layers: fit anything readable, and save with labels."""

from typing import TYPE_CHECKING, Any

from topoi.analysis.labels import with_labels
from topoi.corpus.preparing import prepare
from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.model import TopicModel
from topoi.notes import log
from topoi.store import write_model

if TYPE_CHECKING:
    from topoi.inference.method import Method


def fit(
    corpus: Any,
    topics: int | None = None,
    *,
    method: "Method | str" = "cvb0",
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
) -> TopicModel:
    """Fit topics to a corpus, or to anything that `prepare` takes.

    topics: how many; left out, `choose` recommends a number.
    method: settings such as `topoi.Gibbs(sweeps=500)`, or a method's name.
    seed: one seed gives the same bits on any number of threads.
    memory: the most that the process may hold, such as "2GB"; by default, 70% of the machine's.
    """
    from topoi.inference.catalogue import method_from
    from topoi.inference.fitting import fit_topics

    if topics is None:
        raise TopoiError("Say how many topics to fit.")
    settings = method_from(method)
    return fit_topics(prepare(corpus), topics, settings, seed=seed, threads=threads, memory=memory)


def save(model: TopicModel, path: PathLike) -> None:
    """Write one file that serves every later command. It holds the documents' text."""
    write_model(with_labels(model), path)
    if len(model.corpus.texts.data):
        log.info(
            f"Saved {path}. It holds the documents' text; "
            "'topoi export --to model' writes one without, for sharing."
        )
    else:
        log.info(f"Saved {path}.")
