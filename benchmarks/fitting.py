"""Fit topoi and its peers to one corpus, and print time, peak memory and quality.

    python -m benchmarks.fitting CORPUS [--topics 20] [--tools topoi tomotopy ...] [--seeds 3]

Each fit has a process to itself, whose peak memory includes the tokens. topoi runs with default
settings on each seed, and the peers on the first `--peer-seeds`. MALLET runs if it is on the PATH.
"""

import argparse
import shutil
from pathlib import Path

import altair as alt
import polars as pl

from benchmarks.measuring import in_fresh_process, show
from benchmarks.peers import FITS
from benchmarks.scoring import Split

SHORTER_FITS = (8, 10, 12, 15)  # topoi's sweeps, for the plot


def points_of(tool, *arguments):
    return list(FITS[tool](*arguments))


def measure(tool, split, topics, threads, seed, sweeps=None):
    given = [sweeps] if sweeps else []
    points, peak = in_fresh_process(points_of, tool, split, topics, threads, seed, *given)
    return [
        {"tool": tool, "seed": seed, "sweeps": done, "seconds": seconds, "peak MB": round(peak)}
        | split.score(topic_word / topic_word.sum(axis=1, keepdims=True), words)._asdict()
        | {"final": done == points[-1][0] and not (sweeps and tool == "topoi")}
        for done, seconds, topic_word, words in points
    ]


def report(runs):
    table = runs.filter("final").drop("seed", "final").group_by("tool", maintain_order=True).mean()
    ours = table.filter(tool="topoi")["seconds"].mean()
    show(table.with_columns((pl.col("seconds") / ours).alias("topoi is sooner by")))
    for peer in table.filter(pl.col("tool").is_in(["tomotopy", "mallet"])).iter_rows(named=True):
        matched = runs.filter(pl.col("perplexity") <= peer["perplexity"], tool="topoi")
        if seconds := matched["seconds"].min():
            print(
                f"topoi reaches {peer['tool']}'s perplexity in {seconds:.2f} s, "
                f"{peer['seconds'] / seconds:.0f} times sooner."
            )


def plot(runs, title, path):
    first = runs.filter(seed=0).fill_nan(None)
    base = alt.Chart(first, width=320, height=260).mark_line(point=True)
    seconds = alt.X("seconds", scale=alt.Scale(type="log"))
    panels = (
        base.encode(seconds, alt.Y(score, title=name, scale=alt.Scale(zero=False)), color="tool")
        for score, name in (("perplexity", "perplexity (lower is better)"), ("npmi", "NPMI"))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    alt.hconcat(*panels, title=title).save(path, scale_factor=1.5)
    print(f"Plotted quality against time in {path}")


def main():
    installed = [tool for tool in FITS if tool != "mallet" or shutil.which("mallet")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="English text, with a column 'label' for NMI")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--tools", nargs="+", choices=installed, default=installed)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seeds", type=int, default=1)
    parser.add_argument("--peer-sweeps", type=int, help="by default, what each peer needs")
    parser.add_argument("--no-plot", action="store_true")
    options = parser.parse_args()
    job = Split.load(options.corpus), options.topics, options.threads
    rows = []
    for tool in dict.fromkeys(["topoi", *options.tools]):
        for seed in range(options.seeds if tool == "topoi" else options.peer_seeds):
            rows += measure(tool, *job, seed, None if tool == "topoi" else options.peer_sweeps)
    for sweeps in () if options.no_plot else SHORTER_FITS:
        rows += measure("topoi", *job, 0, sweeps)
    runs, name = pl.DataFrame(rows), options.corpus.name.split(".")[0]
    print(title := f"{name}, {options.topics} topics, {options.threads} threads")
    report(runs)
    if not options.no_plot:
        plot(runs, title, Path("benchmarks/results", f"{name}-{options.topics}.png"))


if __name__ == "__main__":
    main()
