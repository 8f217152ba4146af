"""Time topoi's preparation against scikit-learn's CountVectorizer on the same strings.

    python -m benchmarks.preparing CORPUS [--repeats 3] [--growth 10] [--documents N]

CORPUS is anything that topoi reads. Reading it is not timed. Each figure is the best of the
repeats, which take turns.
"""

import argparse

from sklearn.feature_extraction.text import CountVectorizer

import topoi
from benchmarks.measuring import best_times
from topoi.corpus.blocks import evenly

PLAIN = {"phrases": False, "keep_boilerplate": True, "keep_duplicates": True}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--growth", type=int, default=10, help="the ratio of sizes to compare")
    parser.add_argument("--documents", type=int, help="use only this many, evenly spread")
    options = parser.parse_args()
    texts = topoi.read(options.corpus)["text"].to_list()
    texts = [texts[row] for row in evenly(len(texts), options.documents or len(texts))]
    part = texts[:: options.growth]
    times = best_times(
        {
            "CountVectorizer": lambda: CountVectorizer(
                stop_words="english", min_df=5
            ).fit_transform(texts),
            "topoi: tokenise, stem, prune": lambda: topoi.prepare(texts, **PLAIN),
            "topoi: default": lambda: topoi.prepare(texts),
            f"topoi: default, 1 document in {options.growth}": lambda: topoi.prepare(part),
        },
        options.repeats,
    )
    peer, _, whole, fraction = (wall for wall, _ in times.values())
    print(f"{len(texts):,} documents, {sum(map(len, texts)) / 1e6:.0f} million characters")
    print(f"{'':36}{'seconds':>9}{'CPU':>9}{'speed':>9}")
    for name, (wall, cpu) in list(times.items())[:3]:
        print(f"{name:36}{wall:9.2f}{cpu:9.2f}{peer / wall:8.1f}×")
    print(f"{options.growth} times the documents took {whole / fraction:.1f} times as long.")


if __name__ == "__main__":
    main()
