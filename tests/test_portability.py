import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import topoi
from topoi import archive, arrays, machine
from topoi.errors import import_extra

SAVED = Path(__file__).with_name("format-1.topoi")


def test_where_mapping_locks_a_file_a_model_does_not_depend_on_its_own(tmp_path, monkeypatch):
    expected, path = topoi.load(SAVED), tmp_path / "m.topoi"
    path.write_bytes(SAVED.read_bytes())
    monkeypatch.setattr(archive, "MAPPING_LOCKS", True)
    monkeypatch.setattr(archive, "MAPPED_BYTES", 0)
    monkeypatch.setattr(archive, "_COPIED_BYTES", 100)
    monkeypatch.setattr(arrays, "SPILL_BYTES", 200)
    model = topoi.load(path)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert np.array_equal(model.passage_topic, expected.passage_topic)
    assert model.corpus.texts[0] == expected.corpus.texts[0]


def test_a_suggested_command_suits_the_shell(monkeypatch):
    for platform, quoted in (("linux", "'my model.topoi'"), ("win32", '"my model.topoi"')):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            assert machine.command_line("my model.topoi") == quoted


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = topoi.export(topoi.load(SAVED), "pyldavis", "~draft.json")
    assert topoi.import_model(path).topic_count == 3


def test_a_missing_extra_names_its_packages():
    with pytest.raises(topoi.TopoiError, match=r'pip install "icu4py>=[\d.]+"\n.*\[asian\]'):
        import_extra("absent_from_everywhere", "asian", "This")


def test_nothing_written_depends_on_the_locale(tmp_path):
    code = (
        "import sys, topoi\n"
        "model = topoi.label(topoi.load(sys.argv[1]), 0, '\\u65e5\\u672c')\n"
        "topoi.report(model, 'a.html', title='\\u65e5\\u672c')\n"
        "topoi.export(model, 'csv', 'a.csv', table='topics')"
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", code, SAVED]
    subprocess.run(command, env=os.environ | ascii_only, cwd=tmp_path, check=True)
    assert all("日本" in (tmp_path / name).read_text("utf-8") for name in ("a.html", "a.csv"))
