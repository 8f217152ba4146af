import csv
import io
import json
import subprocess
import sys

import polars as pl
import pytest
from click.testing import CliRunner
from planting import themed_texts

from topoi import resuming
from topoi.cli import main
from topoi.threads import on_threads


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.stderr
    return result


def rows(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("job") / "posts.csv"
    texts = [*themed_texts(30), ""]
    columns = {"id": [f"{n:03}" for n in range(31)], "body": texts, "topic": "=1+1\x1b[2J"}
    pl.DataFrame(columns).write_csv(path)
    return path


@pytest.fixture(scope="module")
def model(source):
    result = run("fit", source, "-k", 3, "-o", source.with_name("m.topoi"))
    assert "body" in result.stderr
    assert "holds the documents' text" in result.stderr
    assert "banana" in result.stdout
    assert {path.name for path in source.parent.iterdir()} == {"posts.csv", "m.topoi"}
    return source.with_name("m.topoi")


def test_topics(model):
    topics = rows("topics", model)
    assert [list(row) for row in topics] == [["topic", "label", "share", "words"]] * 3
    assert sum(row["share"] for row in topics) == pytest.approx(1)


def test_documents_keep_their_order_ids_and_columns(model):
    documents = rows("documents", model)
    assert [row["id"] for row in documents] == [f"{n:03}" for n in range(31)]
    assert [row["topic"] for row in documents[:3]] * 10 == [row["topic"] for row in documents[:30]]
    assert (documents[30]["empty"], documents[30]["topic"]) == (True, None)
    assert documents[0]["own_topic"].startswith("=1+1")
    best = rows("documents", model, "--topic", 1, "--top", 4)
    assert [row["topic"] for row in best] == [1] * 4


def test_users_text_stays_text_in_a_spreadsheet_and_a_terminal(model):
    table = csv.DictReader(io.StringIO(run("documents", model, "--format", "csv").stdout))
    assert next(table)["own_topic"].startswith("'=1+1")
    assert "\x1b" not in run("documents", model, color=True).stdout


def test_infer_flags_a_document_of_unknown_words(model):
    lines = '{"text": "Apples and a xylophone"}\n{"text": "xylophone zither"}\n'
    half, unknown = rows("infer", model, "-", input=lines)
    assert (half["empty"], half["unknown_share"]) == (False, 0.5)
    assert (unknown["empty"], unknown["topic"], unknown["unknown_share"]) == (True, None, 1)
    assert unknown["mixture"] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-k", 0], "-k"),
        (["-k", 999], "24 distinct words"),
        (["-k", 2, "--alpha", -1], "alpha must be a positive"),
        (["-k", 2, "--beta", "nan"], "beta must be a positive"),
        (["-k", 2, "--text", "prose"], "body"),
        (["-k", 2, "--background", 0.5], "no --background"),
        (["-k", 2, "--method", "magic"], "gibbs"),
        (["-k", 2, "--checkpoint", f"{__file__}/within"], "no folder"),
        (["-k", 2, "--cluster", "tcp://127.0.0.1:notaport"], "Cannot reach"),
        (["-k", 2, "--resume"], "needs the -o"),
    ],
)
def test_a_mistake_is_named(source, options, cause):
    result = CliRunner().invoke(
        main, ["fit", str(source), *map(str, options)], catch_exceptions=False
    )
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not result.stdout


def test_a_bad_output_is_found_before_anything_is_read(source):
    for output, cause in [
        (source.parent / "no" / "m", "no folder"),
        (source.parent, "folder"),
        (source, "an input"),
    ]:
        result = run("fit", source, "-k", 2, "-o", output, status=1)
        assert cause in result.stderr
        assert "Text column" not in result.stderr


def test_seed_words_for_a_method_that_takes_none_are_refused_before_reading(source):
    result = run("fit", source, "--method", "online", "--seed-words", "fruit: apple", status=1)
    assert "takes no seed words" in result.stderr
    assert "body" not in result.stderr


def test_a_mistyped_column_of_the_page_is_found_before_the_fit(source, tmp_path):
    result = run("explore", source, "-o", tmp_path / "r.html", "--column", "topik", status=1)
    assert "no column 'topik'" in result.stderr
    assert "Fitted" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_long_preparation_is_reused_until_the_files_or_options_change(
    tmp_path, monkeypatch, caplog
):
    caplog.set_level("INFO", "topoi")
    monkeypatch.setattr(resuming, "SECONDS_WORTH_SAVING", -1)
    path = tmp_path / "a.txt"

    def reused(**options):
        caplog.clear()
        corpus = resuming.prepare_or_resume([tmp_path], options, on_threads(), tmp_path / ".c")
        assert corpus.texts[0] == path.read_text()
        return "already prepared" in caplog.text

    path.write_text("apples and pears")
    assert [reused(), reused(), reused(stem=False)] == [False, True, False]
    path.write_text("plums")
    assert not reused(stem=False)


def imports_of(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "topoi", *map(str, arguments)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_and_reading_a_model_import_nothing_that_they_do_not_need(model):
    assert not imports_of("--help") & {"numpy", "polars", "numba", "rich"}
    for verb in (["topics"], ["documents"], ["search", "apple"], ["similar", "001"]):
        assert not imports_of(verb[0], model, *verb[1:]) & {"numba", "scipy", "rich.console"}
