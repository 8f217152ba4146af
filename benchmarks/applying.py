"""Time inference for new documents, and online LDA, against the peers that offer them.

    python -m benchmarks.applying CORPUS [--topics 20 100] [--passes 1]

Each tool infers mixtures for the same 4,000 tokenised documents, with its default settings. The
peers' models are fitted briefly, which does not change the work of a step of their inference.
"""

import argparse

import topoi
from benchmarks.measuring import show, timed
from benchmarks.peers import fit_gensim, sklearn_model, tomotopy_model
from benchmarks.scoring import Split

DOCUMENTS = 4000


def inference(split, corpus, topics, threads):
    tokens, counts = split.tokens(), split.counts[:DOCUMENTS]
    ours = topoi.fit(corpus, topics, threads=threads)
    new = topoi.Corpus.from_counts(counts, split.words)
    topoi.infer(ours, new)  # loads the kernel
    sampler = tomotopy_model(tokens, topics, 0, threads)
    sampler.train(30, workers=threads)
    made = [sampler.make_doc(document) for document in tokens[:DOCUMENTS]]
    variational = sklearn_model(topics, threads, 0, 3).fit(counts)
    seconds = {
        "topoi": timed(topoi.infer, ours, new, threads=threads)[0],
        "tomotopy": timed(sampler.infer, made, workers=threads)[0],
        "scikit-learn": timed(variational.transform, counts)[0],
    }
    fastest_peer = min(seconds["tomotopy"], seconds["scikit-learn"])
    return {"topics": topics, **seconds, "sooner by": fastest_peer / seconds["topoi"]}


def online(split, corpus, topics, threads, passes):
    method = topoi.Online(sweeps=passes)
    seconds, ours = timed(topoi.fit, corpus, topics, method=method, threads=threads)
    [(_, their_seconds, *theirs)] = fit_gensim(split, topics, threads, 0, passes)
    return {
        "topics": topics,
        "topoi": seconds / passes,
        "gensim": their_seconds / passes,
        "sooner by": their_seconds / seconds,
        "topoi's perplexity": split.score(ours.topic_word, ours.words).perplexity,
        "gensim's": split.score(*theirs).perplexity,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    split = Split.load(options.corpus)
    corpus = topoi.Corpus.from_counts(split.counts, split.words)
    print(f"Seconds to infer {DOCUMENTS:,} documents")
    show([inference(split, corpus, topics, options.threads) for topics in options.topics])
    print(f"Seconds for each of {options.passes} passes of online LDA")
    show([online(split, corpus, k, options.threads, options.passes) for k in options.topics])


if __name__ == "__main__":
    main()
