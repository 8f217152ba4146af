"""Each verb's job, done the usual way without topoi.

    python -m benchmarks.baselines VERB FOLDER

A baseline imports what it needs and loads what was saved for it in FOLDER, then returns its job.
These modules import nothing heavy at the top, since a baseline's process is timed like a command.
"""

import time

TOPICS, SUBTOPICS, REFITS, DRAWN = 20, 5, 3, 500
QUERY, WORD = "good year", "good"
REPEATED_BELOW = 1.0  # seconds; a longer job is not swayed by one pause to collect garbage

BASELINES = {}
unrun = []  # the seconds that the sweeps left out would have taken


def baseline(name, *modules):
    """`modules` are those that the job would import as it ran, which is no part of its time."""

    def register(function):
        BASELINES[function.__name__.rstrip("_")] = name, modules, function
        return function

    return register


def best_time(job):
    """The least seconds of one run of a long job, or of two to ten of a short one."""
    times = []
    while len(times) < 10 and sum(times[1:] or times) < REPEATED_BELOW:
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def source_of(folder, name="source.jsonl"):
    import pandas as pd

    return pd.read_json(folder / name, lines=True, dtype={"id": str, "label": str})
