"""Time every verb and every reader, as a command and in Python, beside a baseline.

    python -m benchmarks.verbs CORPUS [--documents 1000 10000] [--only search csv start-up ...]

CORPUS needs a column 'label', and each size is a random sample of it. `update` and `import` take a
tenth as many documents, and `generate` draws the same number at any size. The readers of PDF and
Word files take a tenth too.

"command" is a fresh process, with its imports, loading and printing, and so is the baseline's
beside it. A reader has no verb, so its command only calls `topoi.read`, and its baseline's is the
time of its imports plus that of its call. "Python" is the call alone, after any warming up.
"growth" is how many times the call's time has grown since the size before.

Where a verb does plainly more than its baseline, as with excerpts or intervals, a row marked
"(alike)" sets the same timing against a second baseline that does that work too.
"""

import argparse
import json
import math
import os
import sys
import tempfile
import time
import warnings
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path
from textwrap import fill

import polars as pl
from platformdirs import user_cache_path

import topoi
from benchmarks.baselines import (
    DRAWN,
    QUERY,
    SUBTOPICS,
    TOPICS,
    WORD,
    best_time,
)
from benchmarks.baselines.__main__ import BASELINES
from benchmarks.baselines.saving import save_for_baselines
from benchmarks.formats import FORMATS, NAMED_FORMATS
from benchmarks.measuring import python, show

READERS = FORMATS | NAMED_FORMATS
# Python's mail library would take most of the readers' time over more messages than these.
MOST_DOCUMENTS = {"mbox": 2000, "eml": 2000}
# What a reader's baseline imports, by the words of its name. Others need only the standard library.
MODULES = {
    "pandas": "pandas",
    "openpyxl": "openpyxl",
    "BeautifulSoup": "bs4",
    "pypdf": "pypdf",
    "python-docx": "docx",
    "gensim": "gensim.corpora",
    "mailbox": "mailbox",
    "email": "email.policy",
    "zipfile": "zipfile",
}


def verbs(table, folder):
    """For each verb, the rest of its command line and its Python call."""
    source, new, saved = folder / "source.jsonl", folder / "new.jsonl", folder / "model.topoi"
    matrix, words, out = folder / "matrix.npy", folder / "words.txt", folder / "out.topoi"
    page, drawing, tables = folder / "page.html", folder / "words.svg", folder / "tables"
    model, first, csv = topoi.load(saved), table["id"][0], ("--format", "csv")
    return {
        "fit": (
            [source, "-k", TOPICS, "-o", out],
            lambda: topoi.save(topoi.fit(source, TOPICS), out),
        ),
        "explore": (
            [source, "-k", TOPICS, "-o", page, "--no-open"],
            lambda: topoi.explore(source, page, topics=TOPICS, open_browser=False),
        ),
        "choose": ([source], lambda: topoi.choose(source)),
        "evaluate": ([saved], lambda: topoi.evaluate(model)),
        "subtopics": (
            [saved, 0, "-k", SUBTOPICS],
            lambda: topoi.subtopics(model, 0, topics=SUBTOPICS),
        ),
        "infer": ([saved, source, *csv], lambda: topoi.infer(model, source)),
        "import": (
            [matrix, new, "--words", words, "-o", out],
            lambda: topoi.save(topoi.import_model(matrix, words, documents=new), out),
        ),
        "update": ([saved, new, "-o", out], lambda: topoi.save(topoi.update(model, new), out)),
        "topics": ([saved], lambda: topoi.topics(model)),
        "documents": ([saved, *csv], lambda: topoi.documents(model)),
        "notes": ([saved], lambda: topoi.ledger(model)),
        "label": ([saved, 0, "A name"], lambda: topoi.save(topoi.label(model, 0, "A name"), out)),
        "hierarchy": ([saved], lambda: topoi.hierarchy(model)),
        "report": ([saved, "-o", page], lambda: topoi.report(model, page)),
        "figure": (
            [saved, "words", "-o", drawing],
            lambda: topoi.figure(model, "words").save(drawing),
        ),
        "associations": ([source], lambda: topoi.associations(table)),
        "entropy": ([source, "--word", WORD], lambda: topoi.entropy(table, WORD)),
        "keywords": ([source, "--by", "label"], lambda: topoi.keywords(table, by="label")),
        "search": ([saved, QUERY], lambda: topoi.search(model, QUERY)),
        "similar": ([saved, first], lambda: topoi.similar(model, first)),
        "select": ([saved, "--query", WORD, *csv], lambda: topoi.select(model, query=WORD)),
        "trends": (
            [saved, "--period", "month", *csv],
            lambda: topoi.trends(model, period="month"),
        ),
        "generate": ([saved, "-n", DRAWN, *csv], lambda: topoi.generate(model, DRAWN)),
        "export": (
            [saved, "--to", "csv", "-o", tables],
            lambda: topoi.export(model, "csv", tables),
        ),
    }


def fresh(*arguments):
    """The seconds and peak megabytes of Python, with compiled bytecode as pip leaves it."""
    folder = Path(os.environ["PYTHONPYCACHEPREFIX"])

    def compiled():
        return sum(len(names) for *_, names in os.walk(folder))

    before, measured = compiled(), python(*arguments)
    return measured if compiled() == before else python(*arguments)


def warm_time(call, warmed):
    """The first call of its kind in this process pays for imports and kernels."""
    if not warmed:
        call()
    return best_time(call)


def measure_verb(verb, line, call, folder, warmed):
    ours = warm_time(call, warmed), *fresh("-m", "topoi", "-q", verb, *line)
    for name, key in ((verb, verb), (f"{verb} (alike)", f"{verb}_alike")):
        if key in BASELINES:
            seconds, peak = fresh("-W", "ignore", "-m", "benchmarks.baselines", key, folder)
            job, correction = json.loads((folder / "times.json").read_text())
            yield name, row(BASELINES[key][0], ours, (job, seconds + correction, peak))


@cache
def import_time(baseline):
    modules = [MODULES.get(word, "sys") for word in baseline.replace(",", "").split()]
    return min(fresh("-c", f"import {', '.join(modules)}")[0] for _ in range(2))


def measure_reader(name, table, folder, warmed):
    write, baseline, read = READERS[name]
    path = write(table, folder)
    options = {"input_format": name} if name in NAMED_FORMATS else {}
    program = f"import sys, topoi; topoi.read(sys.argv[1], **{options})"
    ours = warm_time(partial(topoi.read, path, **options), warmed), *fresh("-c", program, path)
    theirs = warm_time(partial(read, path), warmed)
    return row(baseline, ours, (theirs, theirs + import_time(baseline), None))


def row(baseline, ours, theirs):
    """Each side is the seconds of its call, the seconds of its process, and that one's peak."""
    return {
        "command": ours[1],
        "its command": theirs[1],
        "sooner by": theirs[1] / ours[1],
        "peak MB": round(ours[2]),
        "its peak": theirs[2] and round(theirs[2]),
        "Python ms": 1000 * ours[0],
        "its ms": 1000 * theirs[0],
        "call sooner by": theirs[0] / ours[0],
        "baseline": baseline,
    }


def start_up(folder):
    for name, line in (
        ("topoi --help", ("-m", "topoi", "--help")),
        ("Importing NumPy and Polars", ("-c", "import numpy, polars")),
    ):
        print(f"{name} takes {min(fresh(*line)[0] for _ in range(5)):.2f} s.")
    line = "-m", "topoi", "-q", "fit", folder / "source.jsonl", "-k", TOPICS
    warm = min(fresh(*line)[0] for _ in range(2))
    cold = python(*line, environment={**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache")})[0]
    print(f"A fit takes {warm:.1f} s, and an empty kernel cache adds {cold - warm:.1f} s.")


def measure_all(corpus, size, folder, names, warmed):
    dates = [date(2010, 1, 1) + timedelta(row * 2000 // size) for row in range(size)]
    drawn = corpus.sample(size, seed=0).with_columns(date=pl.Series(dates))
    drawn.write_ndjson(folder / "source.jsonl")
    drawn[::10].with_columns(id="new " + pl.col("id")).write_ndjson(folder / "new.jsonl")
    if names - READERS.keys():
        model = topoi.fit(folder / "source.jsonl", TOPICS)
        topoi.save(model, folder / "model.topoi")
        save_for_baselines(folder, model)
        if "start-up" in names and not warmed:
            start_up(folder)
        for verb, job in verbs(drawn, folder).items():
            if verb in names:
                yield from measure_verb(verb, *job, folder, warmed)
    for name in READERS:
        if name in names:
            some = drawn[: MOST_DOCUMENTS.get(name)]
            measured = measure_reader(name, some, folder, warmed)
            yield f"read {name}", measured | {"documents": some.height}


def summarise(table):
    """Each job, under its worst ratio at any size."""
    bands = {"2x or more": (2, math.inf), "1x to 2x": (1, 2), "slower": (0, 1)}
    for way, column in (("As a command", "sooner by"), ("In Python", "call sooner by")):
        worst = table.group_by("job", maintain_order=True).agg(pl.col(column).min()).rows()
        print(f"\n{way}, at the worst size:")
        for band, (low, high) in bands.items():
            jobs = [
                job if low == 2 else f"{job} {ratio:.2f}"
                for job, ratio in worst
                if low <= ratio < high
            ]
            print(fill(f"{band} ({len(jobs)}): {', '.join(jobs)}", 100, subsequent_indent="    "))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    every = [*(name for name in BASELINES if not name.endswith("_alike")), *READERS, "start-up"]
    parser.add_argument("corpus")
    parser.add_argument("--documents", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--only", nargs="+", choices=every, default=every, metavar="JOB")
    options, rows, began = parser.parse_args(), {}, time.perf_counter()
    warnings.filterwarnings("ignore", module="tomotopy")
    corpus = topoi.read(options.corpus).select("id", "text", pl.col("label").fill_null("none"))
    # Or a process would compile every module that it imports, wherever bytecode is not kept.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(user_cache_path("topoi-benchmarks")))
    python("-m", "compileall", "-q", *topoi.__path__, Path(__file__).parent)
    with tempfile.TemporaryDirectory() as scratch:
        for size in sorted({min(size, corpus.height) for size in options.documents}):
            (folder := Path(scratch, str(size))).mkdir()
            for job, measured in measure_all(corpus, size, folder, set(options.only), bool(rows)):
                spent = time.perf_counter() - began
                print(f"{spent:4.0f} s: timed {job} on {size:,} documents.", file=sys.stderr)
                rows.setdefault(job, []).append({"job": job, "documents": size} | measured)
    if rows:
        table = pl.DataFrame(
            [row for own in rows.values() for row in own], infer_schema_length=None
        )
        growth = (pl.col("Python ms") / pl.col("Python ms").shift()).over("job")
        show(table.select(pl.exclude("baseline"), growth=growth, baseline="baseline"), digits=2)
        summarise(table)


if __name__ == "__main__":
    main()
