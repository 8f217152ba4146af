"""Baselines for the verbs that make a model or show its topics."""

import json
import pickle
import time

from benchmarks.baselines import (
    REFITS,
    SUBTOPICS,
    TOPICS,
    baseline,
    source_of,
    unrun,
)

SWEEPS, TRIAL_SWEEPS, TRIAL_TOPICS = 1000, 200, (5, 10, 20, 40)
_FITTING = "pandas", "sklearn.feature_extraction", "tomotopy"


def tokens_of(texts):
    from sklearn.feature_extraction.text import CountVectorizer

    return list(map(CountVectorizer(stop_words="english").build_analyzer(), texts))


def sampler_of(documents, topics, sweeps=SWEEPS, run=10):
    """Tomotopy's model after twice `run` sweeps. The second `run` give the pace of the rest."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, min_df=5)
    for words in filter(None, documents):
        model.add_doc(words)
    model.train(run)
    began = time.perf_counter()
    model.train(run)
    unrun.append((time.perf_counter() - began) * (sweeps / run - 2))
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


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected", *_FITTING)
def fit(folder):
    def job():
        model = sampler_of(tokens_of(source_of(folder)["text"]), TOPICS)
        model.save(str(folder / "peer.bin"))
        return _top_words(model)

    return job


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected; pyLDAvis", *_FITTING, "pyLDAvis")
def explore(folder):
    return lambda: _page(
        sampler_of(tokens_of(source_of(folder)["text"]), TOPICS), folder / "peer.html"
    )


@baseline(f"tomotopy, {len(TRIAL_TOPICS)} fits of {TRIAL_SWEEPS} sweeps projected", *_FITTING)
def choose(folder):
    def job():
        tokens = tokens_of(source_of(folder)["text"])
        return [sampler_of(tokens, topics, TRIAL_SWEEPS, 3).perplexity for topics in TRIAL_TOPICS]

    return job


@baseline(f"tomotopy, NPMI and {REFITS} refits projected")
def evaluate(folder):
    from tomotopy import coherence

    def job():
        kind = coherence.ProbEstimation.DOCUMENT, coherence.Segmentation.ONE_ONE
        judge = coherence.Coherence(model, (*kind, coherence.ConfirmMeasure.NPMI))
        sampler_of(_words_of(model, model.docs), TOPICS, REFITS * SWEEPS)
        return [judge.get_score(topic_id=topic) for topic in range(TOPICS)]

    model = _tomotopy(folder)
    return job


@baseline(f"tomotopy, {SWEEPS:,} sweeps projected")
def subtopics(folder):
    def job():
        largest = model.get_count_by_topics().argmax()
        within = [each for each in model.docs if each.get_topic_dist().argmax() == largest]
        return _top_words(sampler_of(_words_of(model, within), SUBTOPICS))

    model = _tomotopy(folder)
    return job


@baseline("scikit-learn")
def infer(folder):
    import pandas as pd

    def job():
        frame = source_of(folder)
        return pd.DataFrame(lda.transform(vectoriser.transform(frame["text"])), frame["id"])

    vectoriser, lda = _sklearn(folder)
    return job


@baseline("scikit-learn", "pandas", "sklearn.decomposition", "sklearn.feature_extraction")
def import_(folder):
    def job():
        vectoriser, lda = _sklearn(folder)
        mixtures = lda.transform(vectoriser.transform(source_of(folder, "new.jsonl")["text"]))
        (folder / "peer.pickle").write_bytes(pickle.dumps((vectoriser, lda, mixtures)))

    return job


@baseline("scikit-learn, one pass")
def update(folder):
    def job():
        counts = vectoriser.transform(source_of(folder, "new.jsonl")["text"])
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
