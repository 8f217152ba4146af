import os
import shutil
import subprocess
import sys
from pathlib import Path

import topoi
from topoi.inference import kernels

FIT = "import logging, topoi; logging.basicConfig(level='INFO'); print(topoi.fit(['pear'], 1))"


def test_an_edit_to_a_helper_in_another_file_changes_the_cache(tmp_path, monkeypatch):
    package = shutil.copytree(Path(kernels.__file__).parent, tmp_path / "inference")
    monkeypatch.setattr(kernels, "__file__", str(package / "kernels.py"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    folder_now = kernels._cache_folder.__wrapped__
    before = folder_now()
    assert folder_now() == before
    with (package / "vectors.py").open("a", encoding="utf-8") as file:
        file.write("# an upgrade\n")
    assert folder_now() not in (before, None)


def test_a_fit_works_with_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    run = subprocess.run(
        [sys.executable, "-c", FIT], env=environment, capture_output=True, text=True, check=True
    )
    assert "TopicModel" in run.stdout
    assert run.stderr.count("no writable cache") == 1
    assert not list(Path(topoi.__file__).parent.rglob("*.nbi"))


def test_cached_kernels_load_without_the_compiler():
    program = "import sys, topoi; topoi.fit(['ripe pear', 'old dog'] * 9, 2); print(*sys.modules)"
    for _ in ("to fill the cache", "from it"):
        run = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert {b"numba", b"scipy.linalg", b"numba.np.linalg"} & set(run.stdout.split()) == {b"numba"}
