"""From laps to a Driver."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from ..driver.driver import Driver
from ..preprocessing.example_file import ExampleFile
from ..recordings.lap import Lap
from ..recordings.selection import left_out
from .fitting import Progress, fit_further, fit_network, no_progress
from .material import Material, driving_errors, gather, patterns_of
from .options import TrainingOptions

__all__ = ["DEFAULT_OPTIONS", "TrainingOptions", "train", "train_on"]

DEFAULT_OPTIONS = TrainingOptions()
# Of the iterations, those made after scoring, with the held-out examples too. More learns those
# better, and takes the driver further from the one that was scored.
_CLOSING_SHARE = 0.25


def train(
    laps: Sequence[Lap],
    options: TrainingOptions = DEFAULT_OPTIONS,
    progress: Progress = no_progress,
    files: Sequence[ExampleFile] = (),
) -> Driver:
    """Train a driver on laps and files of examples; the same ones and options give the same driver.

    The network is fitted without the held-out examples and scored on them, and then fitted on for
    a while with all. `driver.training` holds the scores. `progress` is told the share done.
    """
    driver = train_on(gather(laps, options, files), options, progress)
    return replace(driver, training={**driver.training, "left_out": left_out(laps)})


def train_on(
    material: Material, options: TrainingOptions, progress: Progress = no_progress
) -> Driver:
    """`train`, for material that was gathered with the same preprocessing options."""
    fitting = options.fitting()
    closing = int(fitting.iterations * _CLOSING_SHARE)
    seen, unseen = material.preprocessed(with_held_out=False), material.unseen
    everything = material.preprocessed(with_held_out=True)
    scored = fit_network(
        patterns_of(seen.examples, options),
        replace(fitting, iterations=fitting.iterations - closing),
        held_out=patterns_of(unseen, options),
        scales=everything.scales,
        progress=lambda share: progress(share * (1 - _CLOSING_SHARE)),
    )
    speed_error_mps, offset_error_m = driving_errors(scored.network, unseen)
    final = fit_further(
        scored.network,
        patterns_of(everything.examples, options),
        replace(fitting, iterations=closing),
        lambda share: progress(1 - (1 - share) * _CLOSING_SHARE),
    )
    progress(1.0)
    steps = asdict(material.batches[-1].steps)
    del steps["lookahead"]  # the driver holds the real one, which may have come from a file
    record = {
        "preset": options.preset,
        **asdict(fitting),
        "hidden": fitting.hidden[0] if len(fitting.hidden) == 1 else list(fitting.hidden),
        "mirror": steps["mirror"],
        "preprocessing": steps,
        "laps": list(dict.fromkeys(material.examples.lap)),
        "examples": len(material.examples),
        "held_out_examples": len(unseen),
        "counts": everything.counts,
        "categories": everything.categories,
        "stopped_by": scored.stopped_by,
        "history": {"training": scored.history, "held_out": scored.held_out_history},
        "training_error": final.error,
        "speed_error_mps": speed_error_mps,
        "offset_error_m": offset_error_m,
    }
    settings = {"published_only": True} if options.preset == "thesis" else {}
    return Driver(final.network, material.examples.lookahead, settings, record)
