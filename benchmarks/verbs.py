"""Time every verb and every reader, through the command and through Python, beside a baseline.

    python -m benchmarks.verbs CORPUS [--documents 1000 20000] [--only search csv ...]

CORPUS needs a column 'label'. Each size is a random sample of it. A command's time includes
starting Python and loading the model; the Python and baseline times do not. Verbs that have their
own benchmark against a peer show no baseline here.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import chi2

import topoi
from benchmarks.formats import FORMATS
from benchmarks.measuring import command, show, timed

TOPICS = 20
QUERY = "good year"


def verbs(table, source, saved, folder):
    """For each verb: its command line, its Python call, and the baseline's name and call."""
    model, texts, out = topoi.load(saved), table["text"].to_list(), folder / "out"
    first, frame = table["id"][0], table.to_pandas()
    mixtures = frame[["id"]].assign(**{str(k): model.doc_topic[:, k] for k in range(TOPICS)})
    tfidf = TfidfVectorizer(stop_words="english")
    vectors = tfidf.fit_transform(texts)

    def counted():
        return CountVectorizer(stop_words="english", min_df=5, binary=True).fit_transform(texts)

    def nearest(vector):
        return np.argsort(-(vectors @ vector.T).toarray().ravel())[:10]

    def by_month():
        return (
            mixtures.drop(columns="id")
            .groupby(frame["date"].dt.to_period("M"))
            .agg(["mean", "sem"])
        )

    def drawn():
        random, words = np.random.default_rng(0), np.array(model.words)
        counts = random.multinomial(50, random.dirichlet(model.alpha, 500) @ model.topic_word)
        return [" ".join(np.repeat(words, row)) for row in counts]

    return {
        "fit": (["fit", source, "-k", TOPICS, "-o", out], lambda: topoi.fit(source, TOPICS)),
        "choose": (["choose", source], lambda: topoi.choose(source)),
        "infer": (["infer", saved, source, "--format", "csv"], lambda: topoi.infer(model, source)),
        "topics": (["topics", saved], lambda: topoi.topics(model)),
        "documents": (["documents", saved, "--format", "csv"], lambda: topoi.documents(model)),
        "notes": (["notes", saved], lambda: topoi.ledger(model)),
        "label": (["label", saved, 0, "A name"], lambda: topoi.label(model, 0, "A name")),
        "evaluate": (["evaluate", saved], lambda: topoi.evaluate(model)),
        "hierarchy": (["hierarchy", saved], lambda: topoi.hierarchy(model)),
        "subtopics": (
            ["subtopics", saved, 0, "-k", 5],
            lambda: topoi.subtopics(model, 0, topics=5),
        ),
        "report": (
            ["report", saved, "-o", folder / "r.html"],
            lambda: topoi.report(model, folder / "r.html"),
        ),
        "associations": (
            ["associations", source],
            lambda: topoi.associations(table),
            "CountVectorizer",
            counted,
        ),
        "keywords": (
            ["keywords", source, "--by", "label"],
            lambda: topoi.keywords(table, by="label"),
            "CountVectorizer, chi2",
            lambda: chi2(counted(), frame["label"]),
        ),
        "search": (
            ["search", saved, QUERY],
            lambda: topoi.search(model, QUERY),
            "TF-IDF, ready built, no excerpts",
            lambda: nearest(tfidf.transform([QUERY])),
        ),
        "similar": (
            ["similar", saved, first],
            lambda: topoi.similar(model, first),
            "TF-IDF, ready built, no excerpts",
            lambda: nearest(vectors[0]),
        ),
        "select": (
            ["select", saved, "--query", "good", "--format", "csv"],
            lambda: topoi.select(model, query="good"),
            "pandas str.contains",
            lambda: frame[frame["text"].str.contains(r"\bgood\b", case=False)],
        ),
        "trends": (
            ["trends", saved],
            lambda: topoi.trends(model, period="month"),
            "pandas groupby",
            by_month,
        ),
        "generate": (
            ["generate", saved, "-n", 500],
            lambda: topoi.generate(model, 500),
            "NumPy multinomial",
            drawn,
        ),
        "export": (
            ["export", saved, "--to", "csv", "-o", folder / "tables"],
            lambda: topoi.export(model, "csv", folder / "tables"),
            "pandas to_csv, mixtures only",
            lambda: mixtures.to_csv(io.StringIO()),
        ),
    }


def readers(table, folder, wanted):
    for name, (write, baseline, read) in FORMATS.items():
        if wanted(name):
            path = write(table, folder)
            yield (
                name,
                (None, lambda path=path: topoi.read(path), baseline, lambda r=read, p=path: r(p)),
            )


def measure(name, size, line, call, baseline=None, peer=None):
    def best(job):
        first = timed(job)[0]  # it pays for imports and caches
        return min(first, timed(job)[0])

    ours, theirs = best(call), peer and best(peer)
    seconds, peak = command("-q", *line) if line else (None, None)
    return {"job": name, "documents": size, "command": seconds, "peak MB": peak and round(peak)} | {
        "Python": ours,
        "baseline": baseline,
        "its time": theirs,
        "sooner by": theirs and theirs / ours,
    }


def start_up(source, folder):
    line = [sys.executable, "-m", "topoi", "--help"]
    least = min(timed(subprocess.run, line, capture_output=True)[0] for _ in range(5))
    cache = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache")}
    cold, warm = (
        command("-q", "fit", source, "-k", TOPICS, environment=cache)[0] for _ in range(2)
    )
    print(f"--help takes {least:.2f} s. An empty cache adds {cold - warm:.1f} s to a fit.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--documents", type=int, nargs="+", default=[1000, 20_000])
    parser.add_argument("--only", nargs="+")
    options, rows = parser.parse_args(), []
    corpus = topoi.read(options.corpus).select("id", "text", pl.col("label").fill_null("none"))

    def wanted(name):
        return not options.only or name in options.only

    for size in (min(size, corpus.height) for size in options.documents):
        dates = [date(2010, 1, 1) + timedelta(row * 2000 // size) for row in range(size)]
        table = corpus.sample(size, seed=0).with_columns(date=pl.Series(dates))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            source, saved = folder / "source.jsonl", folder / "model.topoi"
            table.write_ndjson(source)
            topoi.save(topoi.fit(source, TOPICS), saved)
            if not rows and wanted("start-up"):
                start_up(source, folder)
            jobs = [job for job in verbs(table, source, saved, folder).items() if wanted(job[0])]
            for job, parts in [*jobs, *readers(table, folder, wanted)]:
                rows.append(measure(job, size, *parts))
    show(pl.DataFrame(rows, infer_schema_length=None).sort("job", "documents"))


if __name__ == "__main__":
    main()
