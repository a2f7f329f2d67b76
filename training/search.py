"""Comparing lookahead encodings and hidden sizes, after Grah (2010)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..driver.driver import Driver
from ..driver.lookahead import LOOKAHEADS
from ..preprocessing.example_file import ExampleFile
from ..recordings.lap import Lap
from .fitting import Progress, fit_runs, no_progress
from .material import Material, driving_errors, gather, patterns_of
from .options import TrainingOptions
from .train import DEFAULT_OPTIONS, train

HIDDEN_SIZES = ((4,), (8,), (16,), (8, 8))
RUNS, BEST_RUNS = 10, 3


@dataclass(frozen=True)
class Candidate:
    """Its errors are on held-out examples, and are means over its best runs."""

    lookahead: str
    hidden: tuple[int, ...]
    weights: int
    error: float  # the trainer's own measure, which ranks it
    speed_error_mps: float
    offset_error_m: float


def _judge(lookahead: str, material: Material, options: TrainingOptions) -> Candidate:
    fitting = replace(options.fitting(), restarts=RUNS)
    seen, unseen = material.preprocessed(with_held_out=False), material.unseen
    fits = fit_runs(
        patterns_of(seen.examples, options),
        fitting,
        held_out=patterns_of(unseen, options),
        scales=seen.scales,
    )
    scores = sorted((fit.held_out_error, *driving_errors(fit.network, unseen)) for fit in fits)
    means = np.array(scores[:BEST_RUNS]).mean(axis=0).tolist()
    return Candidate(lookahead, fitting.hidden, len(fits[0].network.weights), *means)


def _with_lookahead(options: TrainingOptions, name: str) -> TrainingOptions:
    if name not in LOOKAHEADS:
        return options
    return replace(options, steps={**options.steps, "lookahead": name})


def search(
    laps: Sequence[Lap],
    options: TrainingOptions = DEFAULT_OPTIONS,
    progress: Progress = no_progress,
    files: Sequence[ExampleFile] = (),
    hidden_sizes: Sequence[tuple[int, ...]] = HIDDEN_SIZES,
) -> list[Candidate]:
    """Every lookahead with every size, the best first. The options or files may fix the former."""
    lookaheads = list(LOOKAHEADS)
    if "lookahead" in options.steps or files:
        lookaheads = [options.steps.get("lookahead", "as in the file")]
    candidates: list[Candidate] = []
    for name in lookaheads:
        material = gather(laps, _with_lookahead(options, name), files)
        for hidden in hidden_sizes:
            candidates.append(_judge(name, material, replace(options, hidden=hidden)))
            progress(len(candidates) / (len(lookaheads) * len(hidden_sizes)))
    return sorted(candidates, key=lambda candidate: candidate.error)


def train_best(
    laps: Sequence[Lap],
    options: TrainingOptions = DEFAULT_OPTIONS,
    progress: Progress = no_progress,
    files: Sequence[ExampleFile] = (),
    hidden_sizes: Sequence[tuple[int, ...]] = HIDDEN_SIZES,
) -> Driver:
    """Search, and train the winner. The ranking is `driver.training["search"]`."""
    ranking = search(laps, options, progress, files, hidden_sizes)
    best = replace(_with_lookahead(options, ranking[0].lookahead), hidden=ranking[0].hidden)
    driver = train(laps, best, files=files)
    return replace(driver, training={**driver.training, "search": list(map(asdict, ranking))})
