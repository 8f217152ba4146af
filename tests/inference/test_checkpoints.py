import errno
import os

import pytest
from planting import planted, same_bits, scouting

import topoi
from topoi.inference import checkpoints, schedule
from topoi.inference.checkpoints import Checkpoints

CORPUS = planted(documents=200)[0]


@pytest.fixture
def interrupted(monkeypatch, tmp_path):
    """Runs a fit that saves after every sweep and is interrupted after some saves."""
    folder, save = tmp_path / "checkpoint", Checkpoints.save

    def run(saves, topics=5, **settings):
        left = [saves]

        def save_then_stop(*arguments):
            save(*arguments)
            left[0] -= 1
            if not left[0]:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoints, "due", lambda self: True)
            patch.setattr(Checkpoints, "save", save_then_stop)
            topoi.fit(CORPUS, topics, checkpoint=folder, threads=1, **settings)
        return folder

    return run


@pytest.mark.parametrize(
    ("method", "saves"),
    [
        (topoi.CVB0(sweeps=12, shards=2), 7),
        (topoi.CVB0(), 60),  # in its second attempt
        (topoi.Gibbs(sweeps=12), 9),
        (topoi.Online(batch=50, sweeps=2), 6),
        (topoi.PLSA(sweeps=8, restarts=2), 11),
        (topoi.Mixture(sweeps=8), 3),
    ],
    ids=repr,
)
def test_a_resumed_fit_has_the_bits_of_an_unbroken_one(interrupted, caplog, method, saves):
    caplog.set_level("INFO", "topoi")
    folder = interrupted(saves, method=method)
    resumed = topoi.fit(CORPUS, 5, method=method, checkpoint=folder, resume=True, threads=2)
    assert "Resuming" in caplog.text
    assert same_bits(resumed, topoi.fit(CORPUS, 5, method=method))
    assert not folder.exists()


@pytest.mark.parametrize("saves", [1, 6, 7, 10])
def test_so_has_one_in_waves_and_levels(interrupted, monkeypatch, saves):
    monkeypatch.setattr(schedule, "LARGEST_WAVE_BYTES", 200_000)
    monkeypatch.setattr("topoi.inference.blocks.MOST_DENSE_TOPICS", 64)
    method = topoi.CVB0(sweeps=6)
    folder = interrupted(saves, 70, method=method)
    resumed = topoi.fit(CORPUS, 70, method=method, checkpoint=folder, resume=True)
    assert resumed.record.plan["waves"] > 1
    assert same_bits(resumed, topoi.fit(CORPUS, 70, method=method))


@pytest.mark.parametrize("saves", [5, 18, 19, 21, 22])
def test_so_has_one_that_scouts(interrupted, monkeypatch, saves):
    scouting(monkeypatch)
    resumed = topoi.fit(CORPUS, 5, checkpoint=interrupted(saves), resume=True)
    assert resumed.record.plan["levels"] == [8, 5]
    assert same_bits(resumed, topoi.fit(CORPUS, 5))


def test_a_checkpoint_of_another_run_is_refused_and_kept(interrupted):
    folder = interrupted(3)
    for corpus, topics, seed, cause in [
        (planted(documents=200, seed=1)[0], 5, 0, "other documents"),
        (CORPUS, 6, 0, "other settings"),
        (CORPUS, 5, 1, "other settings"),
    ]:
        with pytest.raises(topoi.TopoiError, match=cause):
            topoi.fit(corpus, topics, seed=seed, checkpoint=folder, resume=True)
    [saved] = folder.iterdir()
    if os.name == "posix":
        assert (folder.stat().st_mode & 0o077, saved.stat().st_mode & 0o077) == (0, 0)
    saved.write_bytes(saved.read_bytes()[:500])
    with pytest.raises(topoi.TopoiError, match="damaged"):
        topoi.fit(CORPUS, 5, checkpoint=folder, resume=True)
    assert same_bits(topoi.fit(CORPUS, 5, checkpoint=folder), topoi.fit(CORPUS, 5))


def test_a_full_disk_leaves_the_last_checkpoint_whole(interrupted, monkeypatch):
    folder = interrupted(3)
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def fill_the_disk(file, members):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Checkpoints, "due", lambda self: True)
    monkeypatch.setattr(checkpoints, "write_archive", fill_the_disk)
    with pytest.raises(topoi.TopoiError, match="No space left"):
        topoi.fit(CORPUS, 5, checkpoint=folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
