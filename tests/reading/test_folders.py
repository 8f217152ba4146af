import gzip
import os
import subprocess
import sys

import pytest
from reading.samples import message, pdf, skips, texts, zipped

from topoi import TopoiError, read
from topoi.reading import files, parsing
from topoi.reading.sources import collect

MIX = {
    "z.txt": "on top",
    "a/1.md": "# one",
    "a/b/2": pdf("two"),
    "c/t.csv": "text,stars\nthree,3\nfour,4\n",
    "c/u.json": '{"id": "k", "body": "five", "stars": 5}',
}


def test_a_folder_and_its_archive_give_the_same_documents(save, tmp_path):
    for name, content in MIX.items():
        save(f"tree/{name}", content)
    found = read(tmp_path / "tree")
    assert found.select("id", "text", "folder", "stars").rows() == [
        ("z.txt", "on top", ".", None),
        ("a/1.md", "# one", "a", None),
        ("a/b/2", "two", "a/b", None),
        ("c/t.csv#0", "three", "c", 3),
        ("c/t.csv#1", "four", "c", 4),
        ("k", "five", "c", 5),
    ]
    assert read(save("tree.zip", zipped(MIX))).equals(found)


def test_several_paths_and_patterns(save, tmp_path):
    first, second = save("x/a.txt", "one"), save("y/a.txt", "two")
    for found in (
        read(first, second, first),
        read(first.parent, second),
        read(tmp_path / "*/*.txt"),
    ):
        assert found.rows() == [("x/a.txt", "one", "x"), ("y/a.txt", "two", "y")]
    with pytest.raises(TopoiError, match="no file or folder"):
        collect([first, tmp_path / "gone.txt"])


def test_each_bad_file_is_skipped_with_its_reason(save, tmp_path, caplog):
    bad = {
        "empty.txt": ("", "empty"),
        "corrupt.pdf": (pdf("words")[:40], "not a readable PDF"),
        "scan.pdf": (pdf(None), "no text"),
        "photo.png": (b"\x89PNG\r\n\x1a\n", "image"),
        "noise.bin": (bytes(range(256)) * 9, "not text"),
        "broken.docx": ("words", "not a readable DOCX"),
        "broken.zip": ("words", "not a readable zip"),
        "index.csv": ("file,pages\ngood.txt,3\n", "no column holds text"),
        "m.topoi": (zipped({"manifest.json": "{}"}), "topoi model"),
        "report.html": ('<meta name="generator" content="topoi"><p>Topics', "topoi report"),
        ".DS_Store": ("x", "hidden"),
    }
    for name, (content, _) in bad.items():
        save(name, content)
    save("good.txt", "good words")
    found = collect(tmp_path)
    assert (found.table.rows(), texts(found)) == ([("good.txt",)], ["good words"])
    assert skips(found).keys() == bad.keys()
    assert all(bad[name][1] in reason for name, reason in skips(found).items())
    assert "Skipped .DS_Store" in caplog.text


@pytest.mark.skipif(os.name == "nt", reason="links and pipes need POSIX")
def test_links_and_pipes(save, tmp_path):
    root = save("root/sub/a.txt", "one").parents[1]
    (root / "outside").symlink_to(save("elsewhere/b.txt", "two").parent)
    for name, target in {"sub/up": root, "above": tmp_path, "self": "self", "gone": "no"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    found = collect(root)
    assert found.table["id"].to_list() == ["outside/b.txt", "sub/a.txt"]
    assert skips(found).keys() == {"sub/up", "above", "self", "gone", "pipe"}


def test_no_good_file_is_an_error_that_says_why(save):
    with pytest.raises(TopoiError, match=r"(?s)no documents.*scan\.pdf.*OCR"):
        collect(save("scan.pdf", pdf(None)).parent)


def test_archives_past_the_limits_are_refused(save, monkeypatch):
    nest = b"words"
    for name in ["a.txt", "1.zip", "2.zip", "3.zip"]:
        nest = zipped({name: nest})
    assert read(save("four.zip", nest))["id"].to_list() == ["3.zip/2.zip/1.zip/a.txt"]
    with pytest.raises(TopoiError, match="nested past the limit"):
        collect(save("five.zip", zipped({"4.zip": nest})))
    monkeypatch.setattr(files, "FREE_UNPACKED_BYTES", 1 << 20)
    large = b"a" * (2 << 20)
    bombs = {
        "a.zip": zipped({"a.txt": large}),
        "b.zip": zipped({"a.zip": zipped({"a.txt": large})}),
        "c.txt.gz": gzip.compress(large),
        "d.docx": zipped({"word/document.xml": large}),
        "e.xlsx": zipped({"xl/workbook.xml": large}),
    }
    for name, content in bombs.items():
        with pytest.raises(TopoiError, match="unpacks to more than the limit"):
            collect(save(name, content))


def test_names_in_an_archive_write_nothing(save, tmp_path):
    inner = zipped({"a.txt": "inner"})
    path = save("in/a.zip", zipped({"../out.txt": "up", "/abs.txt": "root", "../b.zip": inner}))
    assert sorted(texts(collect(path))) == ["inner", "root", "up"]
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]


def test_workers_start_from_an_unguarded_script_and_keep_the_order(save, tmp_path):
    for number in range(30):
        save(f"d/{number:02}.pdf", pdf(f"page {number}"))
        save(f"d/{number:02}.txt", f"text {number}")
    save("d/10.pdf", "broken")
    save("d/11.eml", bytes(message()))
    script = (
        "import sys, topoi, topoi.reading.parsing as parsing\n"
        "parsing.SECONDS_WORTH_A_POOL = 0\n"
        "print(topoi.read(sys.argv[1]).write_json(), 'loky' in sys.modules)"
    )
    command = [sys.executable, save("script.py", script), tmp_path / "d"]
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONUTF8": "1"}
    )
    assert done.stdout.decode().strip() == f"{read(tmp_path / 'd').write_json()} True"


def test_a_file_that_kills_its_worker_is_skipped(save, tmp_path, monkeypatch):
    def deadly(pieces, options):
        if any(piece.name == "1.html" for piece in pieces):
            os._exit(1)
        return [("survived", []) for _ in pieces]

    for number in range(3):
        save(f"{number}.html", "<p>words")
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(parsing, "SECONDS_WORTH_A_POOL", 0)
    monkeypatch.setattr(parsing, "SECONDS_A_TASK", 0.00004)
    monkeypatch.setattr(
        parsing._Pool, "_submit", lambda pool, pieces: pool._start().submit(deadly, pieces, None)
    )
    with pytest.raises(
        TopoiError, match=r"(?s)0.html: survived.*1.html: its parser crashed.*2.html: survived"
    ):
        collect(tmp_path)
