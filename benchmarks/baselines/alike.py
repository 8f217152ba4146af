"""Second baselines, for the verbs that do plainly more than their first. Each adds that work."""

import json
import pickle

from benchmarks.baselines import QUERY, WORD, baseline, finding, modelling, source_of
from benchmarks.baselines.finding import SENTENCE_END, nearest, saved


def _indexed(folder):
    from scipy.sparse import load_npz

    tfidf = pickle.loads((folder / "tfidf.pickle").read_bytes())
    return saved(folder, "documents"), tfidf, load_npz(folder / "tfidf.npz")


def _quoted(frame, tfidf, vector):
    """The documents, each with the sentence that best matches `vector` in place of its text."""
    sentences = frame["text"].str.split(SENTENCE_END, regex=True).explode().reset_index()
    sentences["score"] = (tfidf.transform(sentences["text"]) @ vector.T).toarray()
    best = sentences.loc[sentences.groupby("index")["score"].idxmax()]
    return frame.assign(text=best.set_index("index")["text"])


@baseline("TF-IDF, ready built; best sentences")
def search_alike(folder):
    def job():
        vector = tfidf.transform([QUERY])
        return _quoted(frame.iloc[nearest(vectors, vector)], tfidf, vector)

    frame, tfidf, vectors = _indexed(folder)
    return job


@baseline("TF-IDF, ready built; best sentences")
def similar_alike(folder):
    frame, tfidf, vectors = _indexed(folder)
    return lambda: _quoted(frame.iloc[nearest(vectors, vectors[0])], tfidf, vectors[0])


@baseline("str.contains, TF-IDF ranks, 200 best sentences")
def select_alike(folder):
    def job():
        vector = tfidf.transform([WORD])
        kept = frame.assign(score=(vectors @ vector.T).toarray())
        kept = kept[kept["text"].str.contains(rf"\b{WORD}\b", case=False)]
        kept = kept.sort_values("score", ascending=False)
        return kept.assign(text=_quoted(kept[:200], tfidf, vector)["text"])

    frame, tfidf, vectors = _indexed(folder)
    return job


@baseline("CountVectorizer, Snowball stems")
def entropy_alike(folder):
    import Stemmer
    from scipy.stats import entropy
    from sklearn.feature_extraction.text import CountVectorizer

    def job():
        texts, counter = frame["text"].drop_duplicates(), CountVectorizer(binary=True)
        held = counter.fit_transform(texts.str.split(SENTENCE_END, regex=True).explode())
        wanted, *stems = Stemmer.Stemmer("english").stemWords(
            [WORD, *counter.get_feature_names_out()]
        )
        share = (held @ [stem == wanted for stem in stems] > 0).mean()
        return entropy([share, 1 - share], base=2)

    frame = source_of(folder)
    return job


@baseline("pandas groupby, SciPy's t intervals")
def trends_alike(folder):
    from scipy.stats import t

    def job():
        table = means().stack(0)
        low, high = t.interval(0.95, table["count"] - 1, table["mean"], table["sem"])
        return table.assign(low=low, high=high)

    means = finding.trends(folder, "count")
    return job


@baseline("pyLDAvis; documents, neighbours, associations", "pyLDAvis", "sklearn.neighbors")
def report_alike(folder):
    from sklearn.neighbors import NearestNeighbors

    def job():
        topics()
        near = NearestNeighbors(metric="cosine", n_jobs=-1).fit(vectors).kneighbors()[1]
        with (folder / "peer.html").open("a", encoding="utf-8") as page:
            page.write(frame.assign(near=near.tolist()).to_json(date_format="iso"))
            page.write(json.dumps(pairs().tolist()))

    frame, _, vectors = _indexed(folder)
    topics, pairs = modelling.report(folder), finding.associations(folder)
    return job
