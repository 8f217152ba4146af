import json
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.baselines import BASELINES, REPEATED_BELOW, best_time, unrun

for _name in ("finding", "modelling", "alike"):  # they fill BASELINES
    import_module(f"benchmarks.baselines.{_name}")


def main():
    """Print the result, as a command would. In FOLDER/times.json, leave the job's own seconds,
    and what to add to this process's: the sweeps left out, less any repeats of the job.
    """
    folder = Path(sys.argv[2])
    _, modules, prepare = BASELINES[sys.argv[1]]
    for module in modules:
        import_module(module)
    job = prepare(folder)
    began = time.perf_counter()
    result = job()
    seconds, projected = time.perf_counter() - began, sum(unrun)
    print(result.to_csv() if hasattr(result, "to_csv") else result)
    began = time.perf_counter()
    if seconds < REPEATED_BELOW and not projected:
        seconds = min(seconds, best_time(job))
    times = seconds + projected, projected - (time.perf_counter() - began)
    (folder / "times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main()
