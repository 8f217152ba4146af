import gzip
from contextlib import nullcontext

import pytest

from topoi.reading import paths
from topoi.reading.sources import collect


@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.csv.gz", gzip.compress)])
def test_one_file_reports_how_far_it_is_read(save, small_blocks, monkeypatch, name, pack):
    done = []
    monkeypatch.setattr(paths, "progress", lambda task: nullcontext(done.append))
    collect(save(name, pack(b"text\n" + b"ripe plums\n" * 2000)))
    assert len(done) > 1
    assert done[0] > 0
    assert done[-1] == 1
