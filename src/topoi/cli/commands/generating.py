"""generate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from topoi.cli.options import model_argument
from topoi.cli.output import format_option, show

if TYPE_CHECKING:
    import polars as pl


@click.command()
@model_argument
@click.option("-n", "--documents", default=5, show_default=True, help="How many to draw.")
@click.option("--length", default=50, show_default=True, help="The words in each.")
@click.option("--vary-length", is_flag=True, help="Take --length as a mean.")
@click.option(
    "--mixture",
    metavar="TOPIC=SHARE,...",
    help="By number or name, as in sport=50%,finance=20%,3=30%.  [default: drawn from the prior]",
)
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same text.")
@click.option("--text-only", is_flag=True, help="Leave out the topics and the mixtures.")
@format_option
def generate(model_path: str, output_format: str, **options: Any) -> None:
    """Draw documents from a model, and show each word's topic.

    MODEL is a .topoi file, or a .json file of topics written by hand, such as
    {"pets": {"dog": 2, "cat": 1}, "fruit": {"apple": 1}}.
    """
    import topoi
    from topoi.analysis.generating import generated_blocks

    written = Path(model_path).suffix.lower() == ".json"
    model = topoi.import_model(model_path) if written else topoi.load(model_path, documents=False)
    blocks = generated_blocks(model, **options)
    tagged = output_format == "table" and not options["text_only"]
    show(map(_tagged, blocks) if tagged else blocks, output_format)


def _tagged(block: "pl.DataFrame") -> "pl.DataFrame":
    """Each word as word/topic, to be read at a glance. A dash stands for the background."""
    import polars as pl

    topics = pl.col("topics").list.eval("/" + pl.element().cast(pl.String).fill_null("-"))
    tagged = (pl.col("words").explode() + topics.explode()).str.join(" ")
    texts = block.group_by("id", maintain_order=True).agg(text=tagged)["text"]
    return block.select("id", "mixture", text=texts)
