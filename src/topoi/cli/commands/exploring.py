"""explore, demo, report and figure."""

from pathlib import Path
from typing import Any

import click

from topoi.cli.fitting import fit_from_options, fitting_options
from topoi.cli.options import Command, Options, check_output, model_argument, sources_argument
from topoi.errors import TopoiError

_FIGURES = ("words", "heatmap", "histogram", "trends", "convergence", "associations", "choose")


def _page_options(default: str) -> Any:
    options = (
        click.option("-o", "--output", metavar="FILE", default=default, show_default=True),
        click.option("--no-text", is_flag=True, help="Leave the documents' text out of the page."),
        click.option(
            "--column",
            "columns",
            metavar="COLUMN",
            multiple=True,
            help="Put only these columns in the page; may be repeated.",
        ),
        click.option("--title", help="The page's heading."),
    )

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_no_open_option = click.option("--no-open", is_flag=True, help="Do not open a browser.")


@click.command()
@sources_argument()
@_page_options("report.html")
@_no_open_option
@fitting_options
def explore(source: Any, **options: Any) -> None:
    """Read, fit and open the explorer. The model is saved beside the page."""
    from topoi.exploring import title_of

    _explore(source, title_of(source), **options)


@click.command()
@_page_options("demo.html")
@_no_open_option
@fitting_options
def demo(**options: Any) -> None:
    """Explore the State of the Union addresses."""
    from topoi.exploring import DEMO_TITLE, demo_documents

    _explore(demo_documents(), DEMO_TITLE, **options)


def _explore(source: Any, name: str | None, output: str, no_open: bool, **options: Any) -> None:
    from topoi.exploring import check_paths, show_page
    from topoi.reporting.page import check_topic_count

    check_topic_count(options["plan"].get("topics"))
    page = {key: options.pop(key) for key in ("no_text", "columns", "title")}
    model_path = check_paths(output)
    for path in (output, model_path):
        check_output(path, source if isinstance(source, list) else [])
    model = fit_from_options(source, model_path, page["columns"], **options)
    written = _write_page(model, model_path, output, name, **page)
    if not no_open:
        show_page(written)


@click.command()
@model_argument
@_page_options("report.html")
def report(model_path: str, output: str, **page: Any) -> None:
    """Write the explorer for a saved model."""
    from topoi.store import load

    _write_page(load(model_path), Path(model_path), output, Path(model_path).stem, **page)


def _write_page(model: Any, model_path: Path, output: str, name: str | None, **page: Any) -> Path:
    from topoi.reporting.page import report as write

    written = write(
        model,
        output,
        text=not page["no_text"],
        columns=page["columns"] or None,
        title=page["title"] or name,
        model_path=model_path,
    )
    click.echo(written)
    return written


@click.command()
@model_argument
@click.argument("name", type=click.Choice(_FIGURES, case_sensitive=False))
@click.option("-o", "--output", metavar="FILE", help=".svg, .png or .pdf.  [default: NAME.svg]")
@click.option("--topic", "topics", type=int, multiple=True, help="Only these; may be repeated.")
@click.option("--by", metavar="COLUMN", help="trends: a column of dates or groups.")
@click.option("--word", help="associations: the partners of this word.")
def figure(model_path: str, name: str, output: str | None, **given: Any) -> None:
    """Draw one figure of a model."""
    from topoi.reporting.figures import save_figure
    from topoi.store import load

    options: Options = {key: value for key, value in given.items() if value}
    takers = {"topics": _FIGURES[:4], "by": ("trends",), "word": ("associations",)}
    for key in options:
        if name not in takers[key]:
            raise TopoiError(f"--{key.rstrip('s')} applies only to: {', '.join(takers[key])}.")
    output = output or f"{name}.svg"
    check_output(output, [model_path])
    save_figure(load(model_path), name, output, **options)
    click.echo(output)
