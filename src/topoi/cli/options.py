"""Groups of options that several verbs share. Each group arrives as one dict of those given."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from topoi.errors import TopoiError

Command = Callable[..., Any]
Options = dict[str, Any]


def option_group(name: str, *options: click.Option) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            own = {each.name: values.pop(str(each.name)) for each in options}
            given = {key: value for key, value in own.items() if value not in (None, ())}
            return command(**values, **{name: given})

        earlier = getattr(command, "__click_params__", [])
        gathered.__click_params__ = [*earlier, *reversed(options)]  # type: ignore[attr-defined]
        return gathered

    return decorate


def option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, **settings)


def switch(flag: str, name: str, value: bool, help: str) -> click.Option:
    return click.Option([flag, name], is_flag=True, flag_value=value, default=None, help=help)


def _as_paths(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> Any:
    return "-" if names == ("-",) else [Path(name) for name in names]


def sources_argument(required: bool = True) -> Callable[[Command], Command]:
    """Files, folders or "-", passed as `source` in the form that `prepare` takes."""
    metavar = "SOURCE..." if required else "[SOURCE]..."
    return click.argument(
        "source", nargs=-1, required=required, metavar=metavar, callback=_as_paths
    )


model_argument = click.argument("model_path", metavar="MODEL")
_THREADS: Options = {"type": click.IntRange(min=1), "help": "Threads to use.  [default: all cores]"}
threads_option = click.option("--threads", **_THREADS)

reading_options = option_group(
    "reading",
    option("--text", metavar="COLUMN", help="The column of text.  [default: guessed]"),
    option("--id", metavar="COLUMN", help="The column of ids.  [default: guessed]"),
    option("--date", metavar="COLUMN", help="The column of dates.  [default: guessed]"),
    option(
        "--date-order",
        type=click.Choice(["day-first", "month-first", "year-first"], case_sensitive=False),
        help="How to read dates such as 01/02/2020.",
    ),
    option("--encoding", metavar="NAME", help="The files' encoding.  [default: detected]"),
    option("--input-format", metavar="NAME", help="The files' format, where names do not tell."),
    option("--table", metavar="NAME", help="The sheet or SQLite table to read."),
)

preparing_options = option_group(
    "preparing",
    option("--language", metavar="NAME", help="A name or code, or none.  [default: detected]"),
    option("--split", metavar="auto|none|WORDS", help="How to cut long documents into passages."),
    switch("--no-stem", "stem", False, "Keep the forms of a word apart."),
    switch("--no-phrases", "phrases", False, "Do not join frequent phrases into terms."),
    switch("--keep-boilerplate", "keep_boilerplate", True, "Model stamps, headers and quotes."),
    switch("--keep-duplicates", "keep_duplicates", True, "Count every copy of a document."),
    switch("--keep-common", "keep_common", True, "Keep stop words and other common words."),
    option("--stop-words", metavar="FILE", help="More words to leave out, one on each line."),
    option("--min-documents", type=int, metavar="N", help="Leave out words in fewer documents."),
)

method_options = option_group(
    "method",
    option("--method", metavar="cvb0|gibbs|online|plsa|mixture", help="[default: cvb0]"),
    option("--sweeps", type=int, metavar="N", help="Exactly N.  [default: until converged]"),
    option("--alpha", type=float, help="The prior for each topic.  [default: adapts]"),
    option("--beta", type=float, help="The prior for each word.  [default: adapts]"),
    option("--background", type=float, help="plsa: the background's weight.  [default: 0.8]"),
    option("--restarts", type=int, metavar="N", help="plsa, mixture: keep the best of N runs."),
    option("--batch", type=int, metavar="N", help="online: the passages in a minibatch."),
    option("--shards", type=int, metavar="N", help="cvb0: the most workers that can take part."),
    option("--burn-in", type=int, metavar="N", help="gibbs: sweeps before averaging begins."),
)

plan_options = option_group(
    "plan",
    option(
        "-k",
        "--topics",
        type=click.IntRange(min=1),
        metavar="N",
        help="The number of topics.  [default: chosen]",
    ),
    option(
        "--seed-words",
        multiple=True,
        metavar="TEXT",
        help='Start a named topic, as in "libya: benghazi, tripoli". Repeatable.',
    ),
    option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
    option("--checkpoint", metavar="FOLDER|none", help="Save progress here.  [default: beside -o]"),
    switch("--resume", "resume", True, "Go on from the checkpoint of an interrupted fit."),
)

running_options = option_group(
    "running",
    option(
        "--seed",
        type=click.IntRange(min=0),
        help="The same seed gives the same result.  [default: 0]",
    ),
    option("--threads", **_THREADS),
    option("--memory", metavar="SIZE", help="Such as 2GB.  [default: 70% of the machine's]"),
)


def check_output(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse, before any work, a path that cannot be written or that would replace an input."""
    from topoi.files import check_writable

    check_writable(path)
    if Path(path).exists() and any(
        Path(each).exists() and Path(each).samefile(path) for each in inputs
    ):
        raise TopoiError(f"Writing {path} would replace an input. Name another file with -o.")
