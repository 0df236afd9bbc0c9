"""Whether the experiments' ratios hold on a crowded machine.

python benchmarks/crowded.py [BUSY_PROCESSES]

Run it on a quiet machine. It measures the six experiments once as they are, and twice beside
six busy processes for each core, at their default settings and their largest default size.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from minigraph import experiments
from minigraph.experiments.comparisons import COMPARISONS
from minigraph.experiments.measurement import Measurement
from minigraph.experiments.running import finish

# It ends by itself when this process does, because its input then closes.
BUSY = """
import os, sys, threading
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0))).start()
print(flush=True)
while True: pass
"""
SAME_WORK = {
    "rebuild_vs_reuse": {"sizes": [1]},
    "loop_vs_batch": {"sizes": [1]},
    "separate_vs_together": {"sizes": [100], "fetches": 1},
}


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", BUSY], **pipes) for _ in range(count)]
    try:
        for process in processes:
            process.stdout.readline()
        yield
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def measure(name: str) -> experiments.Result:
    experiment = COMPARISONS[name]()
    return finish(Measurement(experiment, experiment.sizes[-1:], parts=False))


def headline_ratio(result: experiments.Result) -> float:
    return result.speedup(list(result.experiment.subjects())[1])


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 6 * (os.cpu_count() or 1)
    quiet = {name: headline_ratio(measure(name)) for name in COMPARISONS}
    errors, over_numpy = [], []
    with busy_processes(count):
        for name in 2 * list(COMPARISONS):
            result = measure(name)
            ratio = headline_ratio(result)
            errors.append(max(ratio / quiet[name], quiet[name] / ratio))
            over_numpy += [result.speedup(one, "numpy") for one in result.experiment.labels()]
            print(f"quiet {quiet[name]:5.2f}, busy {ratio:5.2f}: {result.title}", flush=True)
        same = [getattr(experiments, name)(**options).title for name, options in SAME_WORK.items()]
    print("\nThe same work, on the busy machine:", *same, sep="\n  ")
    within = sum(error <= 1.5 for error in errors)
    print(f"\nBeside {count} busy processes:")
    print(f"  {within} of {len(errors)} ratios are within 1.5× of quiet (target: 11)")
    print(f"  the worst is {max(errors):.2f}× off (target: under 2)")
    print(f"  the best strategy has {max(over_numpy):.2f}× bare NumPy's speed (target: up to 1.25)")


if __name__ == "__main__":
    main()
