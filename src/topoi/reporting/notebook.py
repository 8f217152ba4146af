"""What a model and a corpus look like in a notebook: plain HTML, with no script."""

from collections.abc import Iterable
from html import escape

from topoi.analysis.rows import best_first
from topoi.analysis.topics import topics
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel
from topoi.reporting.charts import PALETTE
from topoi.reporting.making import corpus_facts

_MOST_TOPICS = 50


def model_html(model: TopicModel) -> str:
    """The largest topics, with their shares and words."""
    rows = []
    for topic, label, share, words in topics(model).head(_MOST_TOPICS).iter_rows():
        width = 60 * share / model.shares.max()
        bar = f'<div style="width:{width:.0f}px;height:8px;background:{PALETTE[0]}"></div>'
        rows.append((topic, f"<b>{_text(label)}</b>", f"{share:.1%}", bar, _text(", ".join(words))))
    more = model.topic_count - len(rows)
    rest = f"<p>And {more:,} smaller topics, which topoi.topics(model) lists.</p>" * (more > 0)
    return _table(model, rows) + rest


def corpus_html(corpus: Corpus) -> str:
    """Its sizes, columns and commonest words."""
    commonest = (corpus.words[word] for word in best_first(corpus.counts.word_totals(), 20))
    facts = [
        *corpus_facts(corpus),
        ("Columns", ", ".join(corpus.table.columns)),
        ("Commonest words", ", ".join(commonest)),
    ]
    return _table(corpus, [(name, _text(value)) for name, value in facts])


def _text(text: str) -> str:
    # A notebook would take text between two dollar signs for mathematics.
    return escape(text).replace("$", "<span>$</span>")


def _table(subject: object, rows: Iterable[Iterable[object]]) -> str:
    cells = ("".join(f'<td style="text-align:left">{cell}</td>' for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    return f"<p>{_text(repr(subject)[1:-1])}</p><table>{body}</table>"
