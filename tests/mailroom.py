"""A small archive of notes with known subjects, dates, senders and oddities."""

from datetime import date
from functools import cache

import numpy as np
import polars as pl
from click.testing import CliRunner
from planting import THEMES

import topoi
from topoi.cli import main

FILLER = [
    a + b for a in ("bam", "dor", "fel", "gon", "hup", "kir") for b in ("ta", "lo", "mi", "ku")
]
REPORT = (
    "The sailor saw the quarterly manifest go over the harbour wall while the cargo was "
    "lifted from the deck, and the voyage was put off until the rudder could be mended."
)
ODD = {
    "report": REPORT,
    "forward": f"bamta dorlo felmi gonku hupta kirlo bamlo dormi felku gonta.\n\n{REPORT}",
    "copy": REPORT,
    "rare": "The terrier and the spaniel went with Zbigniew Łukaszewicz to kennel 4471.",
    "bare": "Quillfeather",
    "blank": "",
    "=007": "puppy",
}


@cache
def archive():
    """Themes take turns, and each has its own sender. March has no notes."""
    random, themes = np.random.default_rng(0), list(THEMES)
    rows = []
    for number in range(180):
        theme = themes[number % 3]
        words = [*random.choice(THEMES[theme].split(), 14), *random.choice(FILLER, 3)]
        day = date(2020, [1, 2, 4, 5][number // 45], number % 28 + 1)
        rows.append((f"{number:04}", " ".join(random.permutation(words)), day, theme, number % 9))
    rows += [(id, text, None, "Odd", None) for id, text in ODD.items()]
    table = pl.DataFrame(rows, ["id", "text", "date", "sender", "desk"], orient="row")
    corpus = topoi.prepare(table, min_documents=2, keep_boilerplate=True, phrases=False)
    return topoi.fit(corpus, 3, threads=1)


def topic_of(word):
    return int(archive().topic_word[:, archive().words.index(word)].argmax())


def run(folder, verb, *arguments):
    """A verb's result on the archive."""
    path = folder / "archive.topoi"
    if not path.exists():
        topoi.save(archive(), path)
    return CliRunner().invoke(main, [verb, str(path), *map(str, arguments)], catch_exceptions=False)
