"""The files that the baselines load."""

import json
import pickle

from benchmarks.baselines import (
    TOPICS,
    source_of,
)
from benchmarks.baselines.modelling import sampler_of, tokens_of


def save_for_baselines(folder, model):
    """What the peers would have kept from a fit. Its topics are ours, where they can be."""
    import numpy as np
    import pandas as pd
    from scipy.sparse import save_npz
    from sklearn.feature_extraction.text import TfidfVectorizer

    frame = source_of(folder)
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
    sampled = sampler_of(tokens_of(frame["text"]), TOPICS)
    sampled.save(str(folder / "tomotopy.bin"))
    sampled.save(str(folder / "tomotopy-topics.bin"), full=False)
