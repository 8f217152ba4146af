import io
import json
import os
import sqlite3
from contextlib import closing

import pytest

import topoi
from topoi import resuming
from topoi.archive import write_archive
from topoi.corpus import blocks, duplicates, stream
from topoi.reading import parsing
from topoi.store import corpus_members
from topoi.threads import on_threads

PASSES = ["mark", "_gather", "sift", "_signatures", "_similarities", "_survey", "_count"]


class Worker:
    """A mapper that records its work, and is interrupted at the fourth block of one pass."""

    def __init__(self, stops_in=None):
        self.stops_in, self.done = stops_in, []

    def __call__(self, function, work):
        name = getattr(function, "func", function).__name__
        for number, result in enumerate(on_threads(2)(function, work)):
            if (name, number) == (self.stops_in, 3):
                raise KeyboardInterrupt
            self.done.append(name)
            yield result


@pytest.fixture
def source(tmp_path, prose):
    texts = [f"{prose(40)} white house\nOrchard Committee stamp {n}" for n in range(60)]
    rows = [{"text": text, "date": "2020-03-04"} for text in texts + texts[:30]]
    path = tmp_path / "letters.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "checkpoint"


@pytest.fixture
def run(source, folder, monkeypatch):
    """Prepares the source in many blocks, as if every pass were long. Gives the corpus's bytes."""
    monkeypatch.setattr(resuming, "SECONDS_UNSTORED", -1)
    monkeypatch.setattr(resuming, "SECONDS_WORTH_SAVING", -1)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(stream, "BLOCK_TOKENS", 700)
    monkeypatch.setattr(duplicates, "BLOCK_TOKENS", 500)

    def prepared(worker, place=folder, **options):
        corpus, file = resuming.prepare_or_resume([source], options, worker, place), io.BytesIO()
        write_archive(file, corpus_members(corpus, {}))
        return file.getvalue()

    return prepared


def interrupt(run, name):
    worker = Worker(name)
    with pytest.raises(KeyboardInterrupt):
        run(worker)
    return worker


@pytest.mark.parametrize("name", PASSES)
def test_an_interrupted_pass_is_taken_up_and_gives_the_same_bits(run, folder, monkeypatch, name):
    unbroken, resumed = Worker(), Worker()
    expected = run(unbroken, folder.with_name("other"))
    first = interrupt(run, name)
    monkeypatch.setattr(resuming, "collected", lambda *_: pytest.fail("read again"))
    assert run(resumed) == expected
    for stored in PASSES[2:]:
        assert (first.done + resumed.done).count(stored) == unbroken.done.count(stored)
    assert list(folder.iterdir()) == [folder / "corpus.state"]


def test_an_interrupted_reading_does_not_parse_its_files_again(
    tmp_path, folder, prose, monkeypatch
):
    (pages := tmp_path / "pages").mkdir()
    for number in range(20):
        (pages / f"{number:02}.html").write_text(f"<title>A{number}</title><p>{prose(30)}")
    (pages / "03.html").write_text("")
    (pages / "06.png").write_text("")
    monkeypatch.setattr(resuming, "SECONDS_UNSTORED", -1)
    monkeypatch.setattr(parsing, "WINDOW_PIECES", 5)
    expected, parse_all, seen = topoi.prepare([pages]), parsing.parse_all, []

    def parse(pieces, options):
        seen.append(pieces[0].name)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return parse_all(pieces, options)

    monkeypatch.setattr(parsing, "parse_all", parse)
    with pytest.raises(KeyboardInterrupt):
        resuming.prepare_or_resume([pages], {}, map, folder)
    resumed = resuming.prepare_or_resume([pages], {"threads": 1}, map, folder)
    assert seen == ["00.html", "05.html", "10.html", "10.html", "15.html"]
    assert resumed.table.equals(expected.table)
    assert resumed.notes == expected.notes
    assert resumed.texts.data.tobytes() == expected.texts.data.tobytes()


def test_damaged_results_are_worked_out_again(run, folder):
    expected = run(Worker(), folder.with_name("other"))
    interrupt(run, "_count")
    for number, path in enumerate(sorted(folder.iterdir())[::2]):
        path.write_bytes(path.read_bytes()[: 150 * number])
    assert run(Worker()) == expected


def test_results_for_other_options_are_not_used(run, folder):
    interrupt(run, "_count")
    assert run(Worker(), split=10) == run(Worker(), folder.with_name("other"), split=10)
    assert list(folder.iterdir()) == [folder / "corpus.state"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_results_are_private(run, folder):
    interrupt(run, "sift")
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_a_short_preparation_writes_nothing(source, folder):
    resuming.prepare_or_resume([source], {}, map, folder)
    assert not folder.exists()


@pytest.mark.parametrize("finished", [False, True])
def test_resuming_with_other_options_is_refused_and_loses_nothing(run, source, folder, finished):
    run(Worker()) if finished else interrupt(run, "sift")
    kept = sorted(folder.iterdir())
    with pytest.raises(topoi.TopoiError, match="other preparing options"):
        resuming.prepare_or_resume([source], {"stem": False}, map, folder, resume=True)
    assert sorted(folder.iterdir()) == kept


def test_a_change_that_sqlite_holds_in_its_log_is_noticed(tmp_path, folder, prose, monkeypatch):
    monkeypatch.setattr(resuming, "SECONDS_WORTH_SAVING", -1)
    path = tmp_path / "case.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("pragma journal_mode = wal; create table notes (text)")
        for count in (1, 2):
            database.execute("insert into notes values (?)", [prose(20)])
            assert len(resuming.prepare_or_resume([path], {}, map, folder)) == count


def test_fit_keeps_the_preparing_of_a_path_too(source, folder, monkeypatch):
    monkeypatch.setattr(resuming, "SECONDS_WORTH_SAVING", -1)
    topoi.fit(str(source), 2, checkpoint=folder, keep_checkpoint=True)
    monkeypatch.setattr(resuming, "collected", lambda *_: pytest.fail("read again"))
    assert len(topoi.fit(str(source), 2, checkpoint=folder, resume=True).corpus) == 90


def test_too_little_memory_to_prepare_is_refused_before_preparing(prose):
    with pytest.raises(topoi.TopoiError, match=r"Preparing these documents needs 40[2-9] MB"):
        topoi.fit([prose(300)] * 100, 2, memory="401MB")


def test_a_name_that_starts_with_a_tilde_is_not_taken_for_a_user(source, folder, monkeypatch):
    monkeypatch.chdir(source.parent)
    source.rename("~letters.jsonl")
    assert len(resuming.prepare_or_resume("~letters.jsonl", {}, map, folder)) == 90
