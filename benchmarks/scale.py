"""Large corpora: millions of documents, a tight memory limit, and Dask workers.

    python -m benchmarks.scale millions|memory|cluster CORPUS [--topics 100] [--documents N]

millions: documents are generated from a model of CORPUS, and taken from a file to a saved model
    and a report, at a tenth of the size and then in full, under a hard limit of 4 GB.
memory: the whole `fit` command, with and without --memory 1GB.
cluster: two threads against two one-thread workers on this machine. It needs Linux's loopback.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

import topoi
from benchmarks.measuring import command, show, timed
from benchmarks.peers import tomotopy_model
from benchmarks.scoring import Split, complete
from topoi.analysis.generating import generated_blocks
from topoi.inference.cluster import Cluster

HELD_OUT = 2000
CAP = 4_000_000_000
LENGTH = 100
TOMOTOPY_DOCUMENTS, TOMOTOPY_SWEEPS = 50_000, 10


def millions(options, folder):
    truth = topoi.fit(topoi.prepare(options.corpus, phrases=False), options.topics)
    column = {word: number for number, word in enumerate(truth.words)}
    drawn = topoi.generate(truth, TOMOTOPY_DOCUMENTS, LENGTH, seed=1, text_only=True)["text"]
    documents = [text.split() for text in drawn]
    held = [np.array([column[word] for word in words]) for words in documents[:HELD_OUT]]

    def by_word(model):
        """Over the generating model's words; a phrase's probability goes to each word in it."""
        word_topic = np.zeros((len(column), model.topic_count))
        for phrase, chances in zip(model.words, model.topic_word.T, strict=True):
            word_topic[[column[word] for word in phrase.split() if word in column]] += chances
        return word_topic

    def perplexities(model):
        """Both models are judged on the words that preparing kept; it prunes the commonest."""
        tables = {"perplexity": by_word(model), "the generating model's": by_word(truth)}
        kept = tables["perplexity"].any(axis=1)
        shown = [document[kept[document]] for document in held]
        found = {name: complete(shown, t / t[kept].sum(axis=0))[0] for name, t in tables.items()}
        return found | {"tokens judged": sum(map(len, shown)) / sum(map(len, held))}

    sampler = tomotopy_model(documents, options.topics, 0, 2)
    a_sweep = timed(sampler.train, TOMOTOPY_SWEEPS, workers=2)[0] / TOMOTOPY_SWEEPS
    rows = []
    for count in (options.documents // 10, options.documents):
        source, saved = folder / "documents.jsonl", folder / "model.topoi"
        with source.open("wb") as file:
            for block in generated_blocks(truth, count, LENGTH, vary_length=True, text_only=True):
                block.write_ndjson(file)
        fit = command("fit", source, "-k", options.topics, "--threads", 2, "-o", saved, cap=CAP)
        report = command("report", saved, "-o", folder / "report.html", cap=CAP)
        rows.append(
            {
                "documents": count,
                "fit, from file to file": fit[0],
                "report": report[0],
                "peak MB": max(fit[1], report[1]),
                "tomotopy, projected": a_sweep * 1000 * count / TOMOTOPY_DOCUMENTS,
                **perplexities(topoi.load(saved)),
            }
        )
    show(rows)


def memory(options, folder):
    table = topoi.read(options.corpus).sample(fraction=1, shuffle=True, seed=0)
    source, saved, rows = folder / "train.jsonl", folder / "model.topoi", []
    table[HELD_OUT:].write_ndjson(source)
    for limit in ([], ["--memory", "1GB"]):
        arguments = "-k", options.topics, "--threads", 2, "-o", saved, *limit
        seconds, peak = command("-q", "fit", source, *arguments)
        model = topoi.load(saved)
        rows.append(
            {
                "limit": " ".join(limit) or "default",
                "waves": model.record.plan["waves"],
                "seconds": seconds,
                "peak MB": peak,
                "perplexity": topoi.perplexity(model, table[:HELD_OUT]),
            }
        )
    show(rows)


def cluster(options, folder):
    from distributed import Client, LocalCluster

    def sent():
        return psutil.net_io_counters(pernic=True)["lo"].bytes_sent / 1e6

    split = Split.load(options.corpus)
    corpus = topoi.Corpus.from_counts(split.counts, split.words)
    few, brief = (
        topoi.Corpus.from_counts(split.counts[:400], split.words),
        topoi.CVB0(sweeps=2, shards=2),
    )
    topoi.fit(few, 2, method=brief)
    on_threads, here = timed(topoi.fit, corpus, options.topics, threads=2)
    workers = {"n_workers": 2, "threads_per_worker": 1, "local_directory": folder}
    local = LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **workers)
    with local, Client(local) as client:
        topoi.fit(few, 2, method=brief, cluster=client)  # the workers load their kernels
        before = sent()
        with patch.object(Cluster, "rotate", autospec=True, side_effect=Cluster.rotate) as sweeps:
            on_workers, there = timed(topoi.fit, corpus, options.topics, cluster=client)
        megabytes = sent() - before
    row = {
        "threads": on_threads,
        "workers": on_workers,
        "ratio": on_workers / on_threads,
        "same bits": np.array_equal(here.topic_word, there.topic_word),
        "MB sent in all": megabytes,
        "for each sweep on the workers": megabytes / sweeps.call_count,
    }
    show([row])


def main():
    jobs = {job.__name__: job for job in (millions, memory, cluster)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--documents", type=int, default=2_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        jobs[options.job](options, Path(folder))


if __name__ == "__main__":
    main()
