import json
import sys

import click
import polars as pl

from topoi.cli.output import show


def test_bytes_at_any_depth_are_printed_in_hexadecimal(capsys):
    table = pl.DataFrame({"^a$": [b"\xff"], "b": [[b"\xfe"]], "c": [{"n": 1, "d": b"\xfd"}]})
    show(table, "json")
    assert json.loads(capsys.readouterr().out) == [
        {"^a$": "ff", "b": ["fe"], "c": {"n": 1, "d": "fd"}}
    ]
    show(table, "csv")
    assert capsys.readouterr().out.splitlines()[1] == 'ff,fe,"{""n"":1,""d"":""fd""}"'


def test_a_table_is_aligned_by_the_width_of_its_characters(capsys):
    show(pl.DataFrame({"word": ["日本語", "a"], "n": [1, 200]}), "table")
    assert capsys.readouterr().out.splitlines() == ["word      n", "日本語    1", "a       200"]


def test_a_table_too_wide_for_the_terminal_is_wrapped(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    show(pl.DataFrame({"n": [1], "words": ["apple " * 12]}), "table")
    lines = click.unstyle(capsys.readouterr().out).splitlines()
    assert max(map(len, lines)) <= 30
    assert " ".join(lines).count("apple") == 12
