"""Each verb's job, done the usual way without topoi.

    python -m benchmarks.baselines VERB FOLDER

A baseline imports what it needs and loads what was saved for it in FOLDER, then returns its job.
So this module imports nothing heavy at the top, and its process can be timed as a command's is.
"""

import json
import pickle
import sys
import time
from importlib import import_module
from pathlib import Path

TOPICS, SUBTOPICS, REFITS, DRAWN = 20, 5, 3, 500
QUERY, WORD = "good year", "good"
SWEEPS, TRIAL_SWEEPS, TRIAL_TOPICS = 1000, 200, (5, 10, 20, 40)
REPEATED_BELOW = 0.5  # seconds; a longer job gains little from a second run
_FITTING = "pandas", "sklearn.feature_extraction", "tomotopy"
_SENTENCE_END = r"[.!?]\s+"

BASELINES = {}
_unrun = []  # the seconds that the sweeps left out would have taken


def baseline(name, *modules):
    """`modules` are those that the job would import as it ran, which is no part of its time."""

    def register(function):
        BASELINES[function.__name__.rstrip("_")] = name, modules, function
        return function

    return register


def best_time(job):
    """The least seconds of one run of a long job, or of up to ten of a short one."""
    times = []
    while len(times) < 10 and sum(times[1:] or times) < REPEATED_BELOW:
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def save_for_baselines(folder, model):
    """What the peers would have kept from a fit. Its topics are ours, where they can be."""
    import numpy as np
    import pandas as pd
    from scipy.sparse import save_npz
    from sklearn.feature_extraction.text import TfidfVectorizer

    frame = _source(folder)
    frame.to_parquet(folder / "documents.parquet")
    mixtures = pd.DataFrame(model.doc_topic).rename(columns=str)
    mixtures.assign(id=frame["id"], date=frame["date"]).to_parquet(folder / "mixtures.parquet")
    np.savez(folder / "topics.npz", words=model.words, topics=model.topic_word, alpha=model.alpha)
    np.save(folder / "matrix.npy", model.topic_word)
    (folder / "words.txt").write_text("\n".join(model.words), "utf-8")
    (folder / "notes.json").write_text(json.dumps([vars(note) for note in model.corpus.notes]))
    (folder / "names.json").write_text("{}")
    tfidf = TfidfVectorizer(stop_words="english")
    save_npz(folder / "tfidf.npz", tfidf.fit_transform(frame["text"]), compressed=False)
    (folder / "tfidf.pickle").write_bytes(pickle.dumps(tfidf))
    sampled = _sampled(_tokens(frame["text"]), TOPICS)
    sampled.save(str(folder / "tomotopy.bin"))
    sampled.save(str(folder / "tomotopy-topics.bin"), full=False)


def _source(folder, name="source.jsonl"):
    import pandas as pd

    return pd.read_json(folder / name, lines=True, dtype={"id": str, "label": str})


def _saved(folder, name):
    import pandas as pd

    return pd.read_parquet(folder / f"{name}.parquet")


def _tokens(texts):
    from sklearn.feature_extraction.text import CountVectorizer

    return list(map(CountVectorizer(stop_words="english").build_analyzer(), texts))


def _sampled(documents, topics, sweeps=SWEEPS, run=10):
    """Tomotopy's model after twice `run` sweeps. The second `run` give the pace of the rest."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, min_df=5)
    for words in filter(None, documents):
        model.add_doc(words)
    model.train(run)
    began = time.perf_counter()
    model.train(run)
    _unrun.append((time.perf_counter() - began) * (sweeps / run - 2))
    return model


def _tomotopy(folder, name="tomotopy.bin"):
    import tomotopy

    return tomotopy.LDAModel.load(str(folder / name))


def _top_words(model):
    return [[word for word, _ in model.get_topic_words(topic)] for topic in range(model.k)]


def _words_of(model, documents):
    vocabulary = list(model.vocabs)
    return [[vocabulary[word] for word in document.words.tolist()] for document in documents]


def _sklearn(folder):
    """A vectoriser and an online LDA that hold our topics."""
    import numpy as np
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    saved = np.load(folder / "topics.npz")
    counts = 1e5 * saved["topics"] + 0.01
    lda = LatentDirichletAllocation(TOPICS, doc_topic_prior=0.1, random_state=0)
    lda.partial_fit(np.ones((1, counts.shape[1])))
    lda.components_ = counts
    lda.exp_dirichlet_component_ = np.exp(digamma(counts) - digamma(counts.sum(1, keepdims=True)))
    return CountVectorizer(vocabulary=saved["words"].tolist()), lda


def _page(model, path):
    import numpy as np
    import pyLDAvis

    topics = np.array([model.get_topic_word_dist(k) for k in range(model.k)], float)
    mixtures = np.array([document.get_topic_dist() for document in model.docs], float)
    lengths = np.array([len(document.words) for document in model.docs])
    words = list(model.used_vocabs), model.used_vocab_freq
    pyLDAvis.save_html(pyLDAvis.prepare(topics, mixtures, lengths, *words, n_jobs=1), str(path))


def _nearest(vectors, vector):
    import numpy as np

    return np.argsort(-(vectors @ vector.T).toarray().ravel())[:10]


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected", *_FITTING)
def fit(folder):
    def job():
        model = _sampled(_tokens(_source(folder)["text"]), TOPICS)
        model.save(str(folder / "peer.bin"))
        return _top_words(model)

    return job


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected; pyLDAvis", *_FITTING, "pyLDAvis")
def explore(folder):
    return lambda: _page(_sampled(_tokens(_source(folder)["text"]), TOPICS), folder / "peer.html")


@baseline(f"tomotopy, {len(TRIAL_TOPICS)} fits of {TRIAL_SWEEPS} sweeps projected", *_FITTING)
def choose(folder):
    def job():
        tokens = _tokens(_source(folder)["text"])
        return [_sampled(tokens, topics, TRIAL_SWEEPS, 3).perplexity for topics in TRIAL_TOPICS]

    return job


@baseline(f"tomotopy, NPMI and {REFITS} refits projected")
def evaluate(folder):
    from tomotopy import coherence

    def job():
        kind = coherence.ProbEstimation.DOCUMENT, coherence.Segmentation.ONE_ONE
        judge = coherence.Coherence(model, (*kind, coherence.ConfirmMeasure.NPMI))
        _sampled(_words_of(model, model.docs), TOPICS, REFITS * SWEEPS)
        return [judge.get_score(topic_id=topic) for topic in range(TOPICS)]

    model = _tomotopy(folder)
    return job


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected")
def subtopics(folder):
    def job():
        largest = model.get_count_by_topics().argmax()
        within = [each for each in model.docs if each.get_topic_dist().argmax() == largest]
        return _top_words(_sampled(_words_of(model, within), SUBTOPICS))

    model = _tomotopy(folder)
    return job


@baseline("scikit-learn")
def infer(folder):
    import pandas as pd

    def job():
        frame = _source(folder)
        return pd.DataFrame(lda.transform(vectoriser.transform(frame["text"])), frame["id"])

    vectoriser, lda = _sklearn(folder)
    return job


@baseline("scikit-learn", "pandas", "sklearn.decomposition", "sklearn.feature_extraction")
def import_(folder):
    def job():
        vectoriser, lda = _sklearn(folder)
        mixtures = lda.transform(vectoriser.transform(_source(folder, "new.jsonl")["text"]))
        (folder / "peer.pickle").write_bytes(pickle.dumps((vectoriser, lda, mixtures)))

    return job


@baseline("scikit-learn, one pass")
def update(folder):
    def job():
        counts = vectoriser.transform(_source(folder, "new.jsonl")["text"])
        mixtures = lda.partial_fit(counts).transform(counts)
        (folder / "peer.pickle").write_bytes(pickle.dumps((vectoriser, lda, mixtures)))

    vectoriser, lda = _sklearn(folder)
    return job


@baseline("tomotopy")
def topics(folder):
    model = _tomotopy(folder, "tomotopy-topics.bin")
    return lambda: _top_words(model)


@baseline("tomotopy, pandas")
def documents(folder):
    import numpy as np
    import pandas as pd

    def job():
        mixtures = np.array([document.get_topic_dist() for document in model.docs])
        return own.join(pd.DataFrame(mixtures).assign(topic=mixtures.argmax(axis=1)))

    model = _tomotopy(folder)
    own = pd.read_parquet(folder / "documents.parquet", columns=["id", "label", "date"])
    return job


@baseline("pandas, from JSON")
def notes(folder):
    import pandas as pd

    rows = json.loads((folder / "notes.json").read_text())
    return lambda: pd.DataFrame(rows)


@baseline("a JSON file of names")
def label(folder):
    path = folder / "names.json"
    return lambda: path.write_text(json.dumps(json.loads(path.read_text()) | {"0": "A name"}))


@baseline("tomotopy, SciPy; no names")
def hierarchy(folder):
    import numpy as np
    from scipy.cluster.hierarchy import fcluster, linkage

    def job():
        topics = [model.get_topic_word_dist(topic) for topic in range(TOPICS)]
        return fcluster(linkage(np.sqrt(topics), "ward"), TOPICS // 3, "maxclust")

    model = _tomotopy(folder, "tomotopy-topics.bin")
    return job


@baseline("pyLDAvis; no documents", "pyLDAvis")
def report(folder):
    model = _tomotopy(folder)
    return lambda: _page(model, folder / "peer.html")


@baseline("tomotopy, Matplotlib")
def figure(folder):
    from matplotlib.figure import Figure

    def job():
        drawing = Figure(figsize=(15, 12))
        for topic, axes in enumerate(drawing.subplots(TOPICS // 5, 5).flat):
            axes.barh(*zip(*model.get_topic_words(topic), strict=True))
        drawing.savefig(folder / "peer.svg")

    model = _tomotopy(folder, "tomotopy-topics.bin")
    return job


@baseline("CountVectorizer, a sparse product")
def associations(folder):
    import numpy as np
    from scipy.special import entr
    from sklearn.feature_extraction.text import CountVectorizer

    def job():
        sentences = frame["text"].str.split(_SENTENCE_END, regex=True).explode()
        vectoriser = CountVectorizer(stop_words="english", min_df=5, binary=True, dtype=np.int32)
        held = vectoriser.fit_transform(sentences)
        met = (held.T @ held).tocoo()
        once, spread = met.row < met.col, met.diagonal() / len(sentences)
        pairs, both = np.stack([met.row[once], met.col[once]]), met.data[once] / len(sentences)
        a, b = spread[pairs]
        joint = entr(both) + entr(a - both) + entr(b - both) + entr(1 - a - b + both)
        mi = (entr(spread) + entr(1 - spread))[pairs].sum(axis=0) - joint
        return vectoriser.get_feature_names_out()[pairs[:, np.argpartition(-mi, 100)[:100]]]

    frame = _source(folder)
    return job


@baseline("pandas str.contains; no stems or cleaning")
def entropy(folder):
    import numpy as np

    def job():
        sentences = frame["text"].str.split(_SENTENCE_END, regex=True).explode()
        share = sentences.str.contains(rf"\b{WORD}\b", case=False).mean()
        return -share * np.log2(share) - (1 - share) * np.log2(1 - share)

    frame = _source(folder)
    return job


@baseline("CountVectorizer, chi2")
def keywords(folder):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import chi2

    frame, counter = _source(folder), CountVectorizer(stop_words="english", min_df=5, binary=True)
    return lambda: chi2(counter.fit_transform(frame["text"]), frame["label"])


@baseline("TF-IDF, ready built; no excerpts")
def search(folder):
    from scipy.sparse import load_npz

    vectors = load_npz(folder / "tfidf.npz")
    tfidf = pickle.loads((folder / "tfidf.pickle").read_bytes())
    return lambda: _nearest(vectors, tfidf.transform([QUERY]))


@baseline("TF-IDF, ready built; no excerpts")
def similar(folder):
    from scipy.sparse import load_npz

    vectors = load_npz(folder / "tfidf.npz")
    return lambda: _nearest(vectors, vectors[0])


@baseline("pandas str.contains; no ranks or excerpts")
def select(folder):
    frame = _saved(folder, "documents")
    found = rf"\b{WORD}\b"
    return lambda: frame[frame["text"].str.contains(found, case=False)].drop(columns="text")


@baseline("pandas groupby")
def trends(folder):
    frame = _saved(folder, "mixtures")
    months = frame.drop(columns=["id", "date"]).groupby
    return lambda: months(frame["date"].dt.to_period("M")).agg(["mean", "sem"])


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
    frame = _saved(folder, "mixtures").drop(columns="date")
    return lambda: frame.to_csv(folder / "peer.csv")


def main():
    """Print the result, as a command would. In FOLDER/times.json, leave the job's own seconds,
    and what to add to this process's: the sweeps left out, less any repeats of the job.
    """
    folder = Path(sys.argv[2])
    _, modules, prepare = BASELINES[sys.argv[1]]
    for module in modules:
        import_module(module)
    job = prepare(folder)
    began = time.perf_counter()
    result = job()
    seconds, unrun = time.perf_counter() - began, sum(_unrun)
    print(result.to_csv() if hasattr(result, "to_csv") else result)
    began = time.perf_counter()
    if seconds < REPEATED_BELOW and not unrun:
        seconds = min(seconds, best_time(job))
    times = seconds + unrun, unrun - (time.perf_counter() - began)
    (folder / "times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main()
