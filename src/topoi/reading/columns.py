"""Which column of a table is the text, and which the id."""

import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from topoi.columns import as_strings, cell_text, listed, matching, plain, unused
from topoi.reading.decoding import decoded_cells
from topoi.reading.job import Batch, Job, Unreadable

# All are spelled as `plain` leaves them.
TEXT_NAMES = (
    "text", "fulltext", "extractedtext", "ocrtext", "body", "bodytext", "content", "contents",
    "texte", "texto", "testo", "tekst",
)  # fmt: skip
ID_NAMES = (
    "id", "docid", "documentid", "controlnumber", "begbates", "batesbegin", "begdoc", "begno",
    "prodbeg", "uuid",
)  # fmt: skip
SAMPLE_ROWS = 2000
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\b[\p{L}\p{M}]+\b"


def named_column(name: str, names: list[str], flag: str) -> str:
    found = matching(name, names)
    if found is None:
        raise Unreadable(f"there is no column {name!r} for {flag}; the columns are {listed(names)}")
    return found


def series_of(name: str, cells: Sequence[object]) -> pl.Series:
    """A typed column where the values agree on a type, and strings where they do not."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {int, float} and all(abs(c) < 2**53 for c in cells if isinstance(c, int)):
        return pl.Series(name, cells, pl.Float64, strict=False)
    if bytes in kinds and len(kinds) > 1:  # to be decoded together
        texts = (cell if isinstance(cell, bytes) else cell_text(cell) for cell in cells)
        return pl.Series(name, [t.encode() if isinstance(t, str) else t for t in texts], pl.Binary)
    if len(kinds) == 1 and kinds != {dict}:
        try:
            series = pl.Series(name, cells)
            if series.dtype != pl.Object and (kinds != {list} or series.to_list() == list(cells)):
                return series
        except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            pass
    return pl.Series(name, [cell_text(cell) for cell in cells], pl.String)


def batches_of(frames: Iterable[pl.DataFrame], job: Job, typed: bool = True) -> Iterator[Batch]:
    """Part each block of one table into texts, ids and the rest. The first block decides which."""
    chosen = None
    for frame in frames:
        if not frame.height:
            continue
        text, id = chosen = chosen or choose_columns(frame, job)
        blank = pl.Series(dtype=pl.String).clear(frame.height)
        texts = blank if text is None else frame.get_column(text, default=blank)
        if (texts := decoded_cells(texts, job)).dtype == pl.Binary:
            raise Unreadable(f"the column {text!r} is not text. Name another with --text")
        ids = None if id is None else as_strings(frame.get_column(id, default=blank))
        rest = pl.DataFrame([column for column in frame if column.name not in chosen])
        for name in {"id", "text"}.intersection(rest.columns):
            rest = rest.rename({name: unused(f"original_{name}", rest.columns)})
        yield Batch(_as_text(texts.alias("")), ids, rest, typed)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List(pl.String):  # paragraphs, sentences or tokens
        return column.list.join("\n")
    if column.dtype == pl.Binary:
        cells = [None if cell and b"\0" in cell else cell_text(cell) for cell in column]
        return pl.Series(cells, dtype=pl.String)
    return as_strings(column)


def choose_columns(frame: pl.DataFrame, job: Job) -> tuple[str | None, str | None]:
    options = job.options
    text = None if options.text is None else named_column(options.text, frame.columns, "--text")
    id = None if options.id is None else named_column(options.id, frame.columns, "--id")
    if id is None and (id := _guess_id(frame, text)) and options.need_text:
        job.note("guess", "id column (--id)", id)
    if text is None and not options.need_text:
        return matching("text", frame.columns), id
    if text is None:
        text = _guess_text(frame, id, job.many)
        job.note("guess", "text column (--text)", text)
    return text, id


def _guess_id(frame: pl.DataFrame, text: str | None) -> str | None:
    names = [name for name in frame.columns if name != text and not frame[name].dtype.is_nested()]
    for known in ID_NAMES:
        if found := matching(known, names) or next((n for n in names if plain(n) == known), None):
            return found
    # "review_id" in front is the row's own; a repeating "user_id" is not.
    if names and re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", names[0]):
        values = as_strings(frame[names[0]])
        return names[0] if values.n_unique() == frame.height else None
    return None


def _guess_text(frame: pl.DataFrame, id: str | None, among_others: bool) -> str:
    """A column with a usual name for text, or else the one with the most words."""
    if "text" in frame.columns and frame["text"].null_count() < frame.height:
        return "text"
    sample = frame.gather_every(max(1, frame.height // SAMPLE_ROWS))
    words = {
        column.name: words_a_cell(column)
        for column in sample
        if column.name != id
        and column.dtype in (pl.String, pl.Categorical, pl.Binary, pl.List(pl.String))
    }
    most = max(words.values(), default=0)
    for known in TEXT_NAMES:
        for name in words:
            if plain(name) == known and (words[name] > most / 5 or known == "text"):
                return name
    if "text" in frame.columns and not most:
        return "text"
    # Among other files, a table of names and numbers describes documents rather than holds them.
    if most > (4 if among_others else 0):
        return max(words, key=words.__getitem__)
    raise Unreadable(
        f"no column holds text; the columns are {listed(frame.columns)}. Name one with --text"
    )


def words_a_cell(column: pl.Series) -> float:
    """The mean number of words, leaving out links and paths. A repeated value counts less."""
    prose = _as_text(column).str.head(5000).str.replace_all(r"\S*[/\\@]\S*", "")
    distinct, every = (int(p.str.count_matches(_WORD).sum()) for p in (prose.unique(), prose))
    return (0.8 * distinct + 0.2 * every) / len(column)
