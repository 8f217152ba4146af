"""The facts of a corpus and a fit, in plain words."""

from typing import Any

import numpy as np
import polars as pl

from topoi.about import __version__
from topoi.analysis.ledger import ledger
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel
from topoi.reporting.rows import choice_rows, convergence_note, convergence_rows
from topoi.text.languages import NAMES

Facts = list[tuple[str, str]]

_MOST_NOTES = 2000  # of each kind
_METHODS = {
    "cvb0": "LDA, by collapsed variational Bayes (cvb0)",
    "gibbs": "LDA, by Gibbs sampling (gibbs)",
    "online": "LDA, by online learning (online)",
    "plsa": "PLSA (plsa)",
    "mixture": "One topic for each passage (mixture)",
}


def corpus_facts(corpus: Corpus) -> Facts:
    copies = corpus.representative != np.arange(len(corpus))
    counts = {
        "Documents": len(corpus),
        "With no words to model": corpus.empty.sum(),
        "Duplicates": copies.sum(),
        "Passages": len(corpus.counts),
        "Words modelled": corpus.lengths.sum(),
        "Distinct words and phrases": len(corpus.words),
    }
    languages = [] if corpus.recipe.given else corpus.recipe.languages
    return [
        *((name, f"{count:,.0f}") for name, count in counts.items()),
        ("Language", ", ".join(NAMES.get(code, code) for code in languages) or "not known"),
        ("Date column", corpus.date_column or "none"),
    ]


def making_part(model: TopicModel, text: bool) -> dict[str, Any]:
    """For "How it was made". Without text the notes lose their examples, which quote it."""
    record, notes = model.record, ledger(model)
    first = pl.int_range(pl.len()).over("kind") < _MOST_NOTES
    rest = notes.filter(~first).group_by("kind", maintain_order=True).agg(pl.col("count").sum())
    rest = rest.with_columns(what=pl.lit("others, which 'topoi notes' lists"), example=pl.lit(""))
    notes = pl.concat([notes.filter(first), rest], how="diagonal")
    scores = []
    if "choice" in record.plan:
        scores = choice_rows(pl.DataFrame(record.plan["choice"])).partition_by("measure")[:1]
    return {
        "collection": corpus_facts(model.corpus),
        "settings": _settings(model),
        "notes": (notes if text else notes.drop("example")).to_dicts(),
        "command": record.command or _python_call(model),
        "stopped": record.stopped and f"{record.stopped[0].upper()}{record.stopped[1:]}.",
        "steps": convergence_note(model),
        "trace": convergence_rows(model).to_dicts(),
        "choice": scores[0].to_dicts() if scores else [],
    }


def _settings(model: TopicModel) -> Facts:
    record, recipe = model.record, model.corpus.recipe
    split = f"above {recipe.split_above:,} words" if recipe.split_above else "no"
    return [
        ("Method", _METHODS.get(record.method, record.method)),
        ("Topics", f"{model.topic_count}, {'chosen' if 'choice' in record.plan else 'as given'}"),
        ("Seed", str(record.seed)),
        ("Sweeps", str(len(record.trace))),
        ("Priors", f"alpha {model.alpha.mean():.3g} (mean), beta {model.beta:.3g}"),
        ("Options given", ", ".join(_given(model)) or "none"),
        ("Forms of a word merged", "yes" if recipe.stem else "no"),
        ("Boilerplate suppressed", "yes" if recipe.clean else "no"),
        ("Documents split", split),
        ("Page made by", f"topoi {__version__}"),
    ]


def _given(model: TopicModel) -> list[str]:
    settings = model.record.settings.items()
    return [f"{name}={value!r}" for name, value in settings if value is not None]


def _python_call(model: TopicModel) -> str:
    record = model.record
    if record.method not in _METHODS:
        return "# This model was imported, so topoi cannot fit it again."
    name = record.method.upper() if record.method in ("cvb0", "plsa") else record.method.title()
    return (
        f"# Fitted in Python. With the saved model loaded as `model`:\n"
        f"topoi.fit(model.corpus, {model.topic_count}, "
        f"method=topoi.{name}({', '.join(_given(model))}), seed={record.seed})"
    )
