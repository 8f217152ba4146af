"""topics and label."""

import click

from topoi.cli.options import model_argument
from topoi.cli.output import format_option, show, top_option
from topoi.errors import TopoiError
from topoi.notes import log


@click.command()
@model_argument
@click.option(
    "--words", type=click.IntRange(min=1), default=10, show_default=True, help="Words to show."
)
@click.option(
    "--rank",
    type=click.Choice(["probability", "relevance", "frex"], case_sensitive=False),
    default="probability",
    show_default=True,
    help="How to order the words. The last two favour a topic's own words.",
)
@click.option(
    "--weight",
    type=float,
    help="From 0 to 1: how much probability counts.  [default: relevance 0.6, frex 0.5]",
)
@top_option(None, "topics")
@format_option
def topics(
    model_path: str,
    words: int,
    rank: str,
    weight: float | None,
    top: int | None,
    output_format: str,
) -> None:
    """List a model's topics."""
    import topoi

    model = topoi.load(model_path, documents=False)
    show(topoi.topics(model, words, rank, weight)[:top], output_format)


@click.command()
@model_argument
@click.argument("topic", type=int, required=False)
@click.argument("text", required=False)
@click.option("--from", "names_path", metavar="FILE", help="A table with columns topic and label.")
def label(model_path: str, topic: int | None, text: str | None, names_path: str | None) -> None:
    """Name a topic, in the model's file. An empty TEXT brings back the suggested label."""
    from topoi.analysis.labelling.labels import labels, read_names, with_names
    from topoi.store import load, write_model

    if names_path is not None and topic is None:
        names = read_names(names_path)
    elif names_path is None and topic is not None and text is not None:
        names = {topic: text}
    else:
        raise TopoiError(
            'Give a topic and its name, as in: topoi label MODEL 3 "Libya"; or else --from FILE.'
        )
    named = with_names(load(model_path), names)
    write_model(named, model_path)
    shown = labels(named)
    for number in sorted(names):
        log.info(f'Topic {number} is now "{shown[number]}".')
