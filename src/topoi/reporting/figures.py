"""Figures, for a notebook or as SVG, PNG and PDF files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from topoi.analysis.topics import topics as topic_table
from topoi.errors import TopoiError
from topoi.files import PathLike, check_writable, make_folder, replacing
from topoi.model import TopicModel
from topoi.notes import log
from topoi.reporting import charts, rows
from topoi.reporting.charts import Spec

FORMATS = ("svg", "png", "pdf")
MOST_TOPICS = 60  # in one figure, unless they are named
_MOST_GROUPS = 12

Drawing = tuple[str, Spec, pl.DataFrame]  # a title, a definition and its rows


def figure(subject: Any, name: str, **options: Any) -> Any:
    """An Altair chart. A notebook shows it, and its `save` writes SVG, PNG, PDF or HTML.

    Of a model, with `topics=[...]` to choose some: "words" (`words=10`), "heatmap", "histogram"
    and "trends" (the options of `trends`); also "convergence".
    "associations" and "choose" take the table of the function of that name, or what it takes.
    """
    import altair

    spec = _spec(subject, name, options)
    kind = "FacetChart" if "facet" in spec else "LayerChart" if "layer" in spec else "Chart"
    # Left to find the kind itself, Altair checks the definition against every one in turn.
    return getattr(altair, kind).from_dict(spec, validate=False)


def save_figure(subject: Any, name: str, path: PathLike, **options: Any) -> None:
    """Write one figure, in the format that the name of `path` ends with."""
    file_format = check_figure_path(path)
    _write(_spec(subject, name, options), path, file_format)


def check_figure_path(path: PathLike) -> str:
    """Refuse a path that no figure can be written to, or else return its format."""
    file_format = Path(path).suffix[1:].lower()
    if file_format not in FORMATS:
        raise TopoiError(f"Cannot draw to {path}. Name a file that ends in .svg, .png or .pdf.")
    check_writable(path)
    return file_format


def save_figures(model: TopicModel, folder: PathLike, file_format: str) -> list[Path]:
    """Write every figure that the model allows into `folder`, and say why any is missing."""
    folder, written = make_folder(folder), []
    for name in FIGURES:
        path = folder / f"{name}.{file_format}"
        check_figure_path(path)
        if name == "choose" and "choice" not in model.record.plan:
            continue
        try:
            spec = _spec(model, name, {})
        except TopoiError as error:
            log.info(f"No {name} figure. {error}")
        else:
            _write(spec, path, file_format)
            written.append(path)
    return written


def _spec(subject: Any, name: str, options: dict[str, Any]) -> Spec:
    if name not in FIGURES:
        raise TopoiError(f"There is no figure {name!r}. The figures are {', '.join(FIGURES)}.")
    if name not in ("associations", "choose") and not isinstance(subject, TopicModel):
        raise TopoiError(f"The {name!r} figure needs a model. Get one from fit or load.")
    title, spec, table = FIGURES[name](subject, **options)
    if table.is_empty():
        raise TopoiError(f"There is nothing to draw in the {name!r} figure.")
    return {**charts.whole(spec), "title": title, "datasets": {"rows": table.to_dicts()}}


def _write(spec: Spec, path: PathLike, file_format: str) -> None:
    import vl_convert

    options: dict[str, Any] = {"scale": 2} if file_format == "png" else {}
    image = getattr(vl_convert, f"vegalite_to_{file_format}")(spec, allowed_base_urls=[], **options)
    with replacing(path) as file:
        file.write(image.encode() if isinstance(image, str) else image)


def _of_topics(model: TopicModel, table: pl.DataFrame, chosen: Any) -> pl.DataFrame:
    """The rows of the chosen topics, by topic, each with its `name`."""
    if chosen is None:
        chosen = range(min(model.topic_count, MOST_TOPICS))
        if model.topic_count > MOST_TOPICS:
            log.warning(f"The figure has the largest {MOST_TOPICS} topics; --topic names others.")
    numbers = [
        model.check_topic(each) for each in ([chosen] if isinstance(chosen, int) else chosen)
    ]
    kept = table.filter(pl.col("topic").is_in(numbers)).sort("topic", maintain_order=True)
    return kept.with_columns(rows.numbered_names(model).gather(kept["topic"]))


def _words(model: TopicModel, topics: Any = None, words: int = 10) -> Drawing:
    table = topic_table(model, words).select("topic", pl.col("words").list.join(", "))
    return "Each topic's top words", charts.words(), _of_topics(model, table, topics)


def _heatmap(model: TopicModel, topics: Any = None) -> Drawing:
    table = _of_topics(model, rows.heat_rows(model), topics)
    shown, total = table["document"].n_unique(), int((~model.corpus.empty).sum())
    title = "Documents by topics" + f" ({shown} of {total:,}, evenly spread)" * (shown < total)
    return title, {**charts.heat(), "width": {"step": 40 if shown < 20 else 22}}, table


def _histogram(model: TopicModel, topics: Any = None) -> Drawing:
    title = "How many documents (log scale) give each topic what share"
    table = _of_topics(model, rows.histogram_rows(model), topics)
    return title, charts.grid(charts.histogram(), "name"), table


def _trends(model: TopicModel, topics: Any = None, by: str | None = None, **more: Any) -> Drawing:
    table = _of_topics(model, rows.interval_rows(model, by, **more), topics)
    title = "Each topic's share {}, with 95% intervals"
    if "start" in table.columns:
        return (
            title.format("over time") + " (wide ones run off the top)",
            charts.grid(charts.trend(), "name"),
            table,
        )
    sizes = table.unique("bin", maintain_order=True).sort("documents", descending=True)["bin"]
    title = title.format(f"by {by}") + f" ({_MOST_GROUPS} largest)" * (len(sizes) > _MOST_GROUPS)
    table = table.filter(pl.col("bin").is_in(sizes.head(_MOST_GROUPS).to_list()))
    spec = charts.grid(charts.groups(), "name")
    spec["spec"]["height"], spec["resolve"] = {"step": 18}, {"axis": {"x": "independent"}}
    return title, spec, table


def _convergence(model: TopicModel) -> Drawing:
    spec = {**charts.convergence(), "width": 520}
    return (
        f"The fit after each sweep. {rows.convergence_note(model)}".rstrip(". "),
        spec,
        rows.convergence_rows(model),
    )


def _associations(subject: Any, top: int = 25, **options: Any) -> Drawing:
    from topoi.analysis.associations import associations

    if not (isinstance(subject, pl.DataFrame) and {"word_a", "mi"} <= set(subject.columns)):
        subject = associations(subject, top=top, **options)
    pair = pl.concat_str("word_a", "word_b", separator=" + ")
    table = subject.head(top).select(pair.alias("pair"), "mi", "direction")
    return "The strongest word associations", {**charts.pairs(), "width": 420}, table


def _choose(subject: Any, **options: Any) -> Drawing:
    if isinstance(subject, TopicModel) and "choice" in subject.record.plan:
        subject = pl.DataFrame(subject.record.plan["choice"])
    elif not (isinstance(subject, pl.DataFrame) and "recommended" in subject.columns):
        from topoi.analysis.judging.choosing import choose

        subject = choose(subject.corpus if isinstance(subject, TopicModel) else subject, **options)
    table = rows.choice_rows(subject).with_row_index()
    title = "How many topics: the ring marks the recommendation"
    return title, charts.grid(charts.choice(), "measure", 2, "index"), table


FIGURES: dict[str, Callable[..., Drawing]] = {
    "words": _words,
    "heatmap": _heatmap,
    "histogram": _histogram,
    "trends": _trends,
    "convergence": _convergence,
    "associations": _associations,
    "choose": _choose,
}
