"""The time and the memory of preprocessing, at 100,000 and at a million examples.

python benchmarks/preprocessing.py

Each line is measured in a new process. Its memory is that process's peak, with the examples.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
from synthetic import noisy_laps

from ghostlap.preprocessing.steps import PRESET_STEPS, preprocess

PUBLISHED = replace(PRESET_STEPS["thesis"], drop_duplicates=True)
CASES = {
    "laps, every published step": PUBLISHED,
    "laps, ARAVQ as well": replace(PUBLISHED, aravq="events"),
    # The worst case for reduction, which can remove nothing.
    "random inputs, all but categories": replace(PUBLISHED, section_rad=0.0),
}


def measure(case: str, count: int) -> tuple[float, float, dict[str, int]]:
    examples = noisy_laps(count)
    if case.startswith("random"):
        np.random.default_rng(0).random(out=examples.inputs)
    preprocess(examples.take(np.arange(100)), CASES[case])  # compiles
    started_s = time.process_time()
    counts = preprocess(examples, CASES[case]).counts
    taken_s = time.process_time() - started_s
    return taken_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, counts


if __name__ == "__main__":
    for name in CASES:
        times_s = []
        for size in (100_000, 1_000_000):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                seconds, peak_mb, left = pool.submit(measure, name, size).result()
            times_s.append(seconds)
            print(f"{name}: {seconds:.2f} s, {peak_mb:.0f} MB, examples {list(left.values())}")
        print(f"  ten times the examples took {times_s[1] / times_s[0]:.1f} times as long")
