"""Any texts at all, from preparing to a loaded model: a sound result or a clear error."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import topoi

PIECES = [
    "apple",
    "Pears",
    "the",
    "naïve",
    "हिन्दी",
    "> quoted",
    "From: x",
    "<b>",
    "42",
    "\n",
    "\n\n",
    ".",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=25).map(" ".join)


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    texts=st.lists(TEXTS, min_size=1, max_size=8),
    topics=st.integers(1, 4),
    method=st.sampled_from([topoi.CVB0, topoi.Gibbs, topoi.Online, topoi.PLSA, topoi.Mixture]),
    split=st.sampled_from(["auto", "none", 5]),
)
def test_every_document_comes_back(tmp_path, texts, topics, method, split):
    try:
        model = topoi.fit(topoi.prepare(texts, split=split), topics, method=method(sweeps=4))
    except topoi.TopoiError as error:
        assert "words" in str(error)
        return
    topoi.save(model, tmp_path / "m.topoi")
    loaded = topoi.load(tmp_path / "m.topoi")
    assert loaded.corpus.texts.take(slice(None)).to_list() == texts
    for table in (topoi.documents(loaded), topoi.infer(loaded, texts)):
        assert table["id"].to_list() == [str(row) for row in range(len(texts))]
        np.testing.assert_allclose(table["mixture"].to_numpy().sum(axis=1), 1, rtol=1e-5)
    assert topoi.topics(loaded)["label"].n_unique() == topics
