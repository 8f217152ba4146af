"""The `topoi` command. It only parses, calls and prints.

Modules here import nothing heavy at the top, so that `--help` answers at once.
"""

import atexit
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from typing import Any

import click

from topoi.cli import commands
from topoi.cli.output import visible
from topoi.errors import TopoiError
from topoi.notes import log


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + visible(record.getMessage()), file=sys.stderr)


class _Topoi(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Imports make many objects and no garbage. Searching them for cycles, as they are made
        # and again at exit, would take a fifth of a short command's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # NumPy's idle BLAS threads would spin for a tenth of a second, on cores that we need.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="replace")  # a file's name may not fit the encoding
        return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        handler, level = _Stderr(), log.level
        log.addHandler(handler)
        log.setLevel(logging.WARNING if ctx.params["quiet"] else logging.INFO)
        try:
            return super().invoke(ctx)
        except TopoiError as error:
            raise click.ClickException(visible(str(error))) from error
        except MemoryError as error:
            raise click.ClickException(
                "Out of memory. Close other programs, or set a lower --memory."
            ) from error
        finally:
            log.removeHandler(handler)
            log.setLevel(level)


@click.group(cls=_Topoi, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="topoi")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress or guesses, only warnings.")
def main(quiet: bool) -> None:
    """Find out what is in more documents than you can read, and which to read."""


for _found in pkgutil.iter_modules(commands.__path__):
    _module = importlib.import_module(f"{commands.__name__}.{_found.name}")
    for _value in vars(_module).values():
        if isinstance(_value, click.Command):
            main.add_command(_value)
