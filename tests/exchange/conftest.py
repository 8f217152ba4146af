from datetime import date

import numpy as np
import polars as pl
import pytest

import topoi


@pytest.fixture(scope="session")
def model():
    """Two clear topics, with an empty document and metadata that a spreadsheet could run."""
    stamp = "\nSealed under protective order by the zanzibar district court"
    random = np.random.default_rng(0)
    subjects = [["dog", "cat", "bone", "leash"]] * 30 + [["apple", "pear", "plum", "fig"]] * 20
    texts = [" ".join(random.choice(words, 25)) for words in subjects]
    table = pl.DataFrame(
        {
            "id": ["007", "=secret id", *(f"secret{n}" for n in range(49))],
            "text": [text + stamp for text in texts] + [""],
            "note": ["=1+1", "<r>&</r>", "é😀" * 20_000, *["secret"] * 48],
            "day": [date(1790, 1, 8), *[date(2020, 1, 2)] * 50],
            "serial": [2**60, *range(50)],
            "topic_0": "mine",
        }
    )
    corpus = topoi.prepare(table, stop_words=["secretname"], phrases=False)
    return topoi.label(topoi.fit(corpus, 2, method=topoi.CVB0(alpha=0.1, beta=0.01)), 1, "@fruit")
