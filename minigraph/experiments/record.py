"""Measure again, on real TensorFlow, every experiment that the shipped recording holds."""

import argparse
import importlib
from pathlib import Path

from minigraph.experiments import stored
from minigraph.experiments.measurement import STOPPED, Measurement
from minigraph.experiments.running import finish
from minigraph.support.files import write_text


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.record", description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to write")
    output = parser.parse_args().output
    if output.is_dir() or not output.parent.is_dir():
        parser.error(f"cannot write {output}: name a file in a folder that exists")
    try:
        tensorflow = importlib.import_module("tensorflow")
    except ImportError as error:
        parser.error(f"this needs a Python that has TensorFlow: {error}")
    results = []
    for old in stored.recordings():
        result = finish(Measurement(old.experiment, old.sizes, tensorflow, parts=False))
        if result.note == STOPPED:
            parser.exit(1, f"Interrupted: {output} is unchanged.\n")
        print(f"{result.title} ({result.conditions()})", flush=True)
        results.append(result)
    write_text(output, stored.recording_text(results))


if __name__ == "__main__":
    main()
