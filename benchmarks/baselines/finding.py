"""Baselines for the verbs over words and documents."""

import pickle

from benchmarks.baselines import DRAWN, QUERY, WORD, baseline, source_of

SENTENCE_END = r"[.!?]\s+"


def saved(folder, name):
    import pandas as pd

    return pd.read_parquet(folder / f"{name}.parquet")


def nearest(vectors, vector):
    import numpy as np

    return np.argsort(-(vectors @ vector.T).toarray().ravel())[:10]


@baseline("CountVectorizer, a sparse product")
def associations(folder):
    import numpy as np
    from scipy.special import entr
    from sklearn.feature_extraction.text import CountVectorizer

    def job():
        sentences = frame["text"].str.split(SENTENCE_END, regex=True).explode()
        vectoriser = CountVectorizer(stop_words="english", min_df=5, binary=True, dtype=np.int32)
        held = vectoriser.fit_transform(sentences)
        met = (held.T @ held).tocoo()
        once, spread = met.row < met.col, met.diagonal() / len(sentences)
        pairs, both = np.stack([met.row[once], met.col[once]]), met.data[once] / len(sentences)
        a, b = spread[pairs]
        joint = entr(both) + entr(a - both) + entr(b - both) + entr(1 - a - b + both)
        mi = (entr(spread) + entr(1 - spread))[pairs].sum(axis=0) - joint
        return vectoriser.get_feature_names_out()[pairs[:, np.argpartition(-mi, 100)[:100]]]

    frame = source_of(folder)
    return job


@baseline("pandas str.contains; no stems or cleaning")
def entropy(folder):
    import numpy as np

    def job():
        sentences = frame["text"].str.split(SENTENCE_END, regex=True).explode()
        share = sentences.str.contains(rf"\b{WORD}\b", case=False).mean()
        return -share * np.log2(share) - (1 - share) * np.log2(1 - share)

    frame = source_of(folder)
    return job


@baseline("CountVectorizer, chi2")
def keywords(folder):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import chi2

    frame, counter = source_of(folder), CountVectorizer(stop_words="english", min_df=5, binary=True)
    return lambda: chi2(counter.fit_transform(frame["text"]), frame["label"])


@baseline("TF-IDF, ready built; no excerpts")
def search(folder):
    from scipy.sparse import load_npz

    vectors = load_npz(folder / "tfidf.npz")
    tfidf = pickle.loads((folder / "tfidf.pickle").read_bytes())
    return lambda: nearest(vectors, tfidf.transform([QUERY]))


@baseline("TF-IDF, ready built; no excerpts")
def similar(folder):
    from scipy.sparse import load_npz

    vectors = load_npz(folder / "tfidf.npz")
    return lambda: nearest(vectors, vectors[0])


@baseline("pandas str.contains; no ranks or excerpts")
def select(folder):
    frame = saved(folder, "documents")
    found = rf"\b{WORD}\b"
    return lambda: frame[frame["text"].str.contains(found, case=False)].drop(columns="text")


@baseline("pandas groupby")
def trends(folder, *more):
    frame = saved(folder, "mixtures")
    months = frame.drop(columns=["id", "date"]).groupby
    return lambda: months(frame["date"].dt.to_period("M")).agg(["mean", "sem", *more])


@baseline("NumPy multinomial")
def generate(folder):
    import numpy as np

    def job():
        random = np.random.default_rng(0)
        counts = random.multinomial(50, random.dirichlet(alpha, DRAWN) @ topics)
        return [" ".join(np.repeat(words, row)) for row in counts]

    words, topics, alpha = np.load(folder / "topics.npz").values()
    return job


@baseline("pandas to_csv; mixtures only")
def export(folder):
    frame = saved(folder, "mixtures").drop(columns="date")
    return lambda: frame.to_csv(folder / "peer.csv")
