"""From laps to a Driver."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..driver.driver import Driver
from ..driver.errors import GhostlapError
from ..driver.lookahead import BY_DISTANCE, BY_SEGMENT
from ..driver.network import Network, weight_count
from ..preprocessing.examples import POSITION, SPEED, Examples, examples_from
from ..preprocessing.mirroring import with_mirror_images
from ..preprocessing.normalisation import measured, published_scales, standardised
from ..recordings.lap import Lap
from .optimisers import backpropagation, levenberg_marquardt

FEWEST_EXAMPLES = 20
MOST_HIDDEN = 128
_ITERATIONS = {"default": 100, "thesis": 500}
_STARTING_WEIGHT = 0.1
_OUTPUT_MARGIN = 0.1
_STRETCH_M = 100.0
_HELD_OUT_EVERY = 5


@dataclass(frozen=True)
class TrainingOptions:
    preset: Literal["default", "thesis"] = "default"
    hidden: int = 8
    mirror: bool = True
    seed: int = 0
    iterations: int | None = None  # None is the preset's; 0 leaves the network untrained

    def __post_init__(self) -> None:
        if self.preset not in _ITERATIONS:
            raise GhostlapError(f"there is no preset {self.preset!r}; choose default or thesis")
        if not 1 <= self.hidden <= MOST_HIDDEN:
            raise GhostlapError(
                f"cannot have {self.hidden} hidden neurons; choose 1 to {MOST_HIDDEN}"
            )
        if self.seed < 0 or (self.iterations or 0) < 0:
            raise GhostlapError("the seed and the iterations cannot be negative; give 0 or more")


DEFAULT_OPTIONS = TrainingOptions()


def _held_out(examples: Examples) -> NDArray[np.bool_]:
    """Whole laps where there are enough, and otherwise stretches of track."""
    laps, order = np.unique(examples.lap, return_inverse=True)
    if len(laps) >= 3:
        return np.asarray(order % _HELD_OUT_EVERY == 2)
    _, stretch = np.unique(examples.distance_m // _STRETCH_M, return_inverse=True)
    return np.asarray(stretch % _HELD_OUT_EVERY == 1)


def _untrained(
    examples: Examples, options: TrainingOptions, random: np.random.Generator
) -> Network:
    sizes = (examples.inputs.shape[1], options.hidden, 2)
    weights = random.uniform(-_STARTING_WEIGHT, _STARTING_WEIGHT, weight_count(sizes))
    if options.preset == "thesis":
        return Network(sizes, weights, *published_scales(sizes[0]))
    return Network(
        sizes, weights, standardised(examples.inputs), measured(examples.outputs, _OUTPUT_MARGIN)
    )


def train(
    laps: Sequence[Lap],
    options: TrainingOptions = DEFAULT_OPTIONS,
    progress: Callable[[float], None] = lambda share: None,
) -> Driver:
    """Train a driver; the same laps and options give the same one.

    The network is fitted without the held-out examples and scored on them, and then fitted on for
    a while with all. `driver.training` holds the scores. `progress` is told the share done.
    """
    thesis = options.preset == "thesis"
    lookahead = BY_SEGMENT if thesis else BY_DISTANCE
    examples = examples_from(laps, lookahead)
    held_out = _held_out(examples)
    if len(examples) < FEWEST_EXAMPLES or not held_out.any():
        raise GhostlapError(
            f"these laps give only {len(examples)} examples; record at least a whole lap"
        )
    random = np.random.default_rng(options.seed)
    prepare = with_mirror_images if options.mirror else lambda unchanged: unchanged
    network = _untrained(prepare(examples), options, random)
    iterations = _ITERATIONS[options.preset] if options.iterations is None else options.iterations

    def fit(chosen: Examples, first: int, last: int) -> None:
        chosen = prepare(chosen)
        inputs = network.input_scale.normalise(chosen.inputs)
        targets = network.output_scale.normalise(chosen.outputs)
        problem = (np.array(network.sizes), network.weights, inputs, targets)
        steps = backpropagation(*problem, random) if thesis else levenberg_marquardt(*problem)
        # Threads would make the sums, and so the driver, depend on the number of cores.
        with threadpool_limits(1):
            for done, _ in enumerate(islice(steps, last - first), first + 1):
                progress(done / iterations)

    scored_at = iterations - iterations // 4
    fit(examples.take(~held_out), 0, scored_at)
    unseen = examples.take(held_out)
    errors = network.predict(unseen.inputs) - unseen.outputs
    fit(examples, scored_at, iterations)
    record = {
        **asdict(options),
        "iterations": iterations,
        "laps": [lap.id for lap in laps],
        "examples": len(examples),
        "held_out_examples": len(unseen),
        "speed_error_mps": float(np.sqrt(np.mean(errors[:, SPEED] ** 2))),
        "offset_error_m": float(np.sqrt(np.mean((errors[:, POSITION] * unseen.half_width_m) ** 2))),
    }
    return Driver(network, lookahead, {"published_only": True} if thesis else {}, record)
