"""A real scheduler and worker processes, on loopback."""

import os
import socket

import psutil
import pytest
from distributed import Client, LocalCluster
from planting import planted, same_bits, scouting, themed_texts

import topoi
from topoi.inference import cluster
from topoi.inference.checkpoints import Checkpoints
from topoi.inference.cvb0 import CVB0Trainer

pytestmark = pytest.mark.xdist_group("cluster")
CORPUS = planted(words=300)[0]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", silence_logs=50, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize(
    ("method", "topics"),
    [
        (topoi.CVB0(sweeps=17, shards=4), 5),
        (topoi.CVB0(sweeps=3, shards=2), 210),
        (topoi.Gibbs(sweeps=3), 5),
        (topoi.Online(sweeps=1), 5),
        (topoi.PLSA(sweeps=3, restarts=1), 5),
        (topoi.Mixture(sweeps=3, restarts=1), 5),
    ],
    ids=repr,
)
def test_workers_give_the_bits_of_threads(client, method, topics):
    there = topoi.fit(CORPUS, topics, method=method, cluster=client)
    assert same_bits(there, topoi.fit(CORPUS, topics, method=method))


def test_only_the_scouting_sample_stays_off_the_workers(client, monkeypatch):
    scouting(monkeypatch)
    method, load, sent = topoi.CVB0(shards=2), cluster.Cluster.load, []
    monkeypatch.setattr(cluster.Cluster, "load", lambda *a: (sent.append(len(a[2])), load(*a)))
    there = topoi.fit(CORPUS, 5, method=method, cluster=client)
    assert (sent, there.record.plan["levels"]) == ([len(CORPUS)], [8, 5])
    assert same_bits(there, topoi.fit(CORPUS, 5, method=method))


def test_text_is_prepared_on_the_workers_of_an_address(client):
    method = topoi.CVB0(sweeps=3)
    there = topoi.fit(themed_texts(), 3, method=method, cluster=client.scheduler.address)
    assert same_bits(there, topoi.fit(themed_texts(), 3, method=method))


@pytest.mark.parametrize("saving", [False, True])
def test_a_worker_killed_in_mid_fit_changes_nothing(client, monkeypatch, caplog, saving):
    method = topoi.CVB0(sweeps=6, shards=4)
    unbroken = topoi.fit(CORPUS, 5, method=method)
    client.wait_for_workers(2)
    sweep, swept, victim = CVB0Trainer.sweep, [], max(client.run(os.getpid).values())

    def sweep_or_kill(trainer, runner, wave, number):
        swept.append(number)
        if len(swept) == 4:
            psutil.Process(victim).kill()
        return sweep(trainer, runner, wave, number)

    monkeypatch.setattr(CVB0Trainer, "sweep", sweep_or_kill)
    monkeypatch.setattr(Checkpoints, "due", lambda self: saving)
    assert same_bits(topoi.fit(CORPUS, 5, method=method, cluster=client), unbroken)
    assert swept[4] == (3 if saving else 0)
    assert "last checkpoint" in caplog.text


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:  # bound but not listening, so the port is ours and is shut
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(topoi.TopoiError, match="Cannot reach a Dask scheduler"):
            topoi.fit(CORPUS, 5, cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
