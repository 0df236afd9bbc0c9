"""Measuring real TensorFlow in a process of its own.

TensorFlow takes seconds to import, starts threads and logs as it likes, and in the learner's
process the name `tensorflow` may well mean minigraph.
"""

import importlib
import json
import os
import subprocess
import sys
import threading
from importlib.machinery import PathFinder
from pathlib import Path

from minigraph.experiments import stored
from minigraph.experiments.comparisons import COMPARISONS
from minigraph.experiments.measurement import LONGEST_TRY, STOPPED, Measurement
from minigraph.experiments.result import Result

PYTHON_VARIABLE = "MINIGRAPH_TENSORFLOW_PYTHON"
NOT_INSTALLED = (
    "TensorFlow is not installed here. Install it (pip install tensorflow), or set the "
    f"environment variable {PYTHON_VARIABLE} to a Python that has it."
)
MARK = "minigraph-report:"  # Starts the other process's reports, among all that it prints.

# Loads this very minigraph, and none of the packages beside it, into the other Python.
_START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("minigraph", sys.argv[1])
sys.modules["minigraph"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["minigraph"])
importlib.import_module("minigraph.experiments.live").measure_and_report(sys.argv[2])
"""


def tensorflow_python() -> str | None:
    """A Python that has real TensorFlow, if one is known."""
    if chosen := os.environ.get(PYTHON_VARIABLE):
        return chosen
    spec = PathFinder.find_spec("tensorflow")
    return sys.executable if spec and spec.origin else None  # A bare folder has no origin.


class LiveMeasurement:
    """Measures `ours` again on TensorFlow. Each `step` only listens to the other process."""

    def __init__(self, ours: Result, repeats: int) -> None:
        python = tensorflow_python()
        if python is None:
            raise RuntimeError(NOT_INSTALLED)
        self.progress, self.status = 0.0, "starting TensorFlow"
        self._result = Result(ours.experiment, "TensorFlow", "", note=STOPPED)
        self._log: list[str] = []
        request = [ours.experiment.name, ours.experiment.settings(), ours.sizes, repeats]
        package = Path(__file__).parents[1] / "__init__.py"
        try:
            self._process = subprocess.Popen(
                # -P: a learner's own tensorflow.py or random.py must not be imported.
                [python, "-P", "-c", _START, str(package), json.dumps(request)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise RuntimeError(f"Cannot start {python} ({PYTHON_VARIABLE}): {error}") from None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                if line.startswith(MARK) and line.endswith("\n"):  # `close` can cut one short.
                    self.progress, self.status, data = json.loads(line.removeprefix(MARK))
                    self._result = stored.from_data(data)
                else:
                    self._log.append(line)

    def step(self) -> bool:
        self._listener.join(timeout=0.05)
        if self._listener.is_alive():
            return True
        if self._process.wait() != 0:
            raise RuntimeError("TensorFlow's process failed:\n" + "".join(self._log[-3:]))
        return False

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def result(self) -> Result:
        return self._result


def measure_and_report(request: str) -> None:
    """What the other process runs."""
    name, settings, sizes, repeats = json.loads(request)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    # Keras imports matplotlib, which would look for the notebook's backend in this Python.
    os.environ["MPLBACKEND"] = "agg"
    tensorflow = importlib.import_module("tensorflow")
    experiment = COMPARISONS[name](**settings)
    measurement = Measurement(experiment, sizes, tensorflow, repeats, LONGEST_TRY, parts=False)
    running = True
    while running:
        running = measurement.step()
        data = stored.to_data(measurement.result())
        report = [measurement.progress, f"TensorFlow, {measurement.status}", data]
        # If the notebook has gone, this fails on the broken pipe, which ends the process too.
        print(MARK + json.dumps(report), flush=True)
