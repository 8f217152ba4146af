"""The verbs that span layers: fit anything readable, and save with labels."""

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from topoi.analysis.labelling.labels import with_labels
from topoi.errors import TopoiError
from topoi.files import PathLike, expanded
from topoi.model import TopicModel
from topoi.notes import log
from topoi.store import write_model

if TYPE_CHECKING:
    from topoi.inference.method import Method
    from topoi.inference.steering import SeedWords


def fit(
    corpus: Any,
    topics: int | None = None,
    *,
    method: "Method | str" = "cvb0",
    seed_words: "SeedWords | None" = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    cluster: Any = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    keep_checkpoint: bool = False,
) -> TopicModel:
    """Fit topics to a corpus, or to anything that `prepare` takes.

    topics: how many; left out, `choose` recommends a number.
    method: settings such as `topoi.Gibbs(sweeps=500)`, or a method's name.
    seed_words: start and hold named topics, as in {"libya": ["benghazi", "tripoli"]}.
    seed: one seed gives the same bits on any number of threads or workers.
    memory: the most that the process may hold, such as "2GB"; by default, 70% of the machine's.
    cluster: a Dask Client, or a scheduler's address.
    checkpoint: a folder to save progress in. The same fit, run again, goes on from there.
    resume: refuse a checkpoint from other data or settings, rather than start again.
    keep_checkpoint: leave the folder when the fit ends.
    """
    from topoi.analysis.judging.choosing import choose
    from topoi.inference.checkpoints import check_folder, clear_checkpoints
    from topoi.inference.cluster import connected, on_cluster
    from topoi.inference.fitting import fit_topics
    from topoi.inference.memory import memory_limit
    from topoi.inference.steering import SeededTopics
    from topoi.resuming import prepare_or_resume

    settings = checked_method(method, seed_words)
    if resume and checkpoint is None:
        raise TopoiError("To resume, name the folder that the fit was saving in: checkpoint=...")
    folder = None if checkpoint is None else expanded(checkpoint)
    memory_limit(memory)  # a slip is reported before the files are read
    if folder:
        check_folder(folder)
    with ExitStack() as stack:
        client = None if cluster is None else stack.enter_context(connected(cluster))
        mapper = client and on_cluster(client)
        corpus = prepare_or_resume(corpus, {"threads": threads}, mapper, folder, resume, memory)
        seeded = SeededTopics.of(seed_words, corpus) if seed_words else None
        running: dict[str, Any] = {"seed": seed, "threads": threads, "memory": memory}
        choice = {}
        if topics is None:
            tried = choose(corpus, **running)
            topics = max(tried.filter("recommended")["topics"].item(), len(seeded or ()) + 1)
            choice = {"choice": tried.fill_nan(None).to_dicts()}
            log.info(f"Chose {topics} topics; -k sets another number, and 'topoi choose' compares.")
        running |= {"cluster": client, "checkpoint": folder, "resume": resume}
        model = fit_topics(corpus, topics, settings, seeded=seeded, **running)
    if folder and not keep_checkpoint:
        clear_checkpoints(folder)
    return replace(model, record=replace(model.record, plan={**model.record.plan, **choice}))


def checked_method(method: "Method | str", seed_words: "SeedWords | None") -> "Method":
    """The method's settings, refused before any file is read if they cannot take `seed_words`."""
    from topoi.inference.catalogue import method_from

    settings = method_from(method)
    if seed_words and not settings.takes_start:
        raise TopoiError(f"The {settings.name} method takes no seed words. Use --method cvb0.")
    return settings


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
