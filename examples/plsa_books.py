"""PLSA on whole books, with as many topics as books and a background for the common words.

    python examples/plsa_books.py FOLDER

Each book should get a topic of its own, led by the names of its characters.
"""

import sys
from collections import Counter

import topoi

if len(sys.argv) != 2:
    sys.exit(__doc__)

corpus = topoi.prepare(sys.argv[1], split="none")
model = topoi.fit(corpus, len(corpus), method=topoi.PLSA(background=0.8, sweeps=200))
words, books = topoi.topics(model, words=6)["words"], topoi.documents(model)
for book, topic, mixture in books.select("id", "topic", "mixture").iter_rows():
    print(f"{book}\n    {mixture[topic]:4.0%} topic {topic}: {', '.join(words[topic])}")

alone = sum(count == 1 for count in Counter(books["topic"]).values())
first, fiftieth, last = (model.record.trace[sweep] for sweep in (0, 49, -1))
print(f"\n{alone} of {len(corpus)} books have a main topic of their own.")
print(f"{(fiftieth - first) / (last - first):.1%} of the gain in likelihood came by sweep 50.")
