"""The formats of `export`. The command's help reads this, so it imports nothing."""

FIGURES = ("svg", "png", "pdf")

# Each format, and what follows the model's name in its default path. With no dot, it is a folder.
ENDINGS = {
    "csv": "-csv",
    "xlsx": "-topics.xlsx",
    "parquet": "-parquet",
    "mallet": "-mallet",
    "mallet-state": "-state.gz",
    "pyldavis": "-pyldavis.json",
    "model": "-shared.topoi",
    **dict.fromkeys(FIGURES, "-figures"),
}
TABLES = ("topics", "documents", "words", "topic_word")
