"""Columns that Polars or JSON would trip over, through each verb that uses one."""

import json

import polars as pl
import pytest
from click.testing import CliRunner
from planting import themed_texts

import topoi
from topoi.cli import main


def run(*arguments):
    result = CliRunner().invoke(main, ["-q", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("cells", "condition"),
    [(["x", "y"], "=x"), ([0.5, 7.0], "<1"), (["2010-01-20", "2011-02-20"], "<2011")],
)
def test_a_name_like_a_pattern_serves_as_any_other(tmp_path, cells, condition):
    results = {}
    for name in ("^a$", "plain"):
        source, model = tmp_path / "source.csv", tmp_path / "m.topoi"
        pl.DataFrame({"text": themed_texts(30), name: cells * 15}).write_csv(source)
        run("fit", source, "-k", 2, "-o", model)
        run("report", model, "-o", tmp_path / "page.html")
        run("export", model, "--to", "xlsx", "-o", tmp_path / "tables.xlsx")
        pl.DataFrame({"text": ["apple", "mango"], name: cells}).write_csv(source)
        run("update", model, source, "-o", tmp_path / "more.topoi")
        results[name] = [
            run(verb, model, *more, "--format", "csv").replace(name, "NAME")
            for verb, *more in (
                ("trends", "--by", name),
                ("keywords", "--by", name),
                ("search", "apple", "--where", name + condition),
            )
        ]
    assert results["^a$"] == results["plain"]


def test_bytes_and_missing_records_in_a_reading_list(tmp_path):
    columns = {"text": themed_texts(30), "scan": [b"\xff\0"] * 30, "doc": [{"n": 1}, None] * 15}
    topoi.save(topoi.fit(pl.DataFrame(columns), 2), model := tmp_path / "m.topoi")
    for ending in ("json", "csv"):
        run("select", model, "--keep", "0,1", "-o", tmp_path / f"list.{ending}")
    assert {row["scan"] for row in json.loads((tmp_path / "list.json").read_bytes())} == {"ff00"}
    assert set(pl.read_csv(tmp_path / "list.csv")["doc"]) == {'{"n":1}', None}
