"""hierarchy and subtopics."""

from typing import Any

import click

from topoi.cli.options import Options, check_output, model_argument, running_options
from topoi.cli.output import format_option, show


@click.command()
@model_argument
@format_option
def hierarchy(model_path: str, output_format: str) -> None:
    """Group a model's topics into a named tree."""
    import polars as pl

    import topoi
    from topoi.analysis.grouping.hierarchy import outline

    tree = topoi.hierarchy(topoi.load(model_path))
    if output_format == "table":
        tree = outline(tree)
        indents = pl.Series([". " * depth for depth in tree["depth"]])
        topic = pl.when(pl.col("topics").list.len() == 1).then("node")
        tree = tree.select(label=indents + pl.col("label"), topic=topic, share="share")
    show(tree, output_format)


@click.command()
@model_argument
@click.argument("number", metavar="[TOPIC]", type=int, required=False)
@click.option("--topic", type=int, metavar="N", help="The same as TOPIC.")
@click.option(
    "--ids", "ids_path", metavar="FILE", help="A table with the column id, or a .txt of ids."
)
@click.option(
    "-k", "--topics", type=click.IntRange(min=1), metavar="N", help="How many.  [default: chosen]"
)
@click.option("-o", "--output", metavar="FILE", help="Save the new model, as FILE.topoi.")
@running_options
@format_option
def subtopics(
    model_path: str, ids_path: str | None, output: str | None, running: Options, **given: Any
) -> None:
    """Find the topics within one topic, or within a selection of documents."""
    import topoi
    from topoi.analysis.lists import read_ids

    chosen = {given["number"], given["topic"]} - {None}
    if len(chosen) > 1:
        raise topoi.TopoiError("Name one topic to look within, not two.")
    if output is not None:
        check_output(output, [model_path, ids_path or model_path])
    ids = None if ids_path is None else read_ids(ids_path)
    topic = next(iter(chosen), None)
    model = topoi.subtopics(
        topoi.load(model_path), topic, ids=ids, topics=given["topics"], **running
    )
    if output is not None:
        topoi.save(model, output)
    show(topoi.topics(model), given["output_format"])
