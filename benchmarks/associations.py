"""Time topoi.associations, from raw text, against CountVectorizer counting the same sentences.

    python -m benchmarks.associations CORPUS [--repeats 5]

CORPUS is anything that topoi reads. Reading it is not timed, and CountVectorizer is handed the
sentences ready cut. Each figure is the best of the repeats, which take turns.
"""

import argparse
from itertools import pairwise

import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

import topoi
from benchmarks.measuring import best_times
from topoi.analysis.segments.boundaries import segment_starts
from topoi.text.tokens import scan


def sentences_of(text: str) -> list[str]:
    """A text cut where topoi cuts it."""
    found = scan(pl.Series([text]))
    if not len(found.form):
        return []
    starts = found.start[segment_starts(found, "sentence")[1]].tolist()
    return [found.verbatim(*edges) for edges in pairwise([*starts, len(found.data)])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    texts = topoi.read(options.corpus)["text"].to_list()
    sentences = [sentence for text in texts for sentence in sentences_of(text)]
    jobs = {
        "CountVectorizer": lambda: CountVectorizer(binary=True).fit_transform(sentences),
        "topoi.associations": lambda: topoi.associations(texts, threads=options.threads),
    }
    times = best_times(jobs, options.repeats)
    print(f"{len(texts):,} documents, {len(sentences):,} sentences")
    print(f"{'':20}{'seconds':>9}{'CPU':>9}{'speed':>9}")
    for name, (wall, cpu) in times.items():
        print(f"{name:20}{wall:9.2f}{cpu:9.2f}{times['CountVectorizer'][0] / wall:8.1f}×")


if __name__ == "__main__":
    main()
