"""What 2, 4, 6 and 8 topics find in the Clinton emails when nothing is cleaned away.

    python examples/clinton_topics.py EMAILS

The stamps and headers come out as topics of their own, and subjects appear as topics are added.
Since stamps are on every page, words are ranked by relevance, which favours a topic's own.
"""

import sys

import topoi

if len(sys.argv) != 2:
    sys.exit(__doc__)

corpus = topoi.prepare(sys.argv[1], keep_boilerplate=True)
for count in (2, 4, 6, 8):
    model = topoi.fit(corpus, count, method=topoi.CVB0(alpha=0.3, beta=0.3))
    print(f"\n{count} topics, {len(model.record.trace)} sweeps")
    for topic in topoi.topics(model, words=12, rank="relevance", weight=0.3).iter_rows(named=True):
        print(f"{topic['topic']:2} {topic['share']:4.0%}  {', '.join(topic['words'])}")
