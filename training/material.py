"""What a driver learns from: the examples, which of them are held out, and what errors cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..driver.errors import GhostlapError
from ..driver.lookahead import LOOKAHEADS
from ..driver.network import Network
from ..preprocessing.example_file import ExampleFile
from ..preprocessing.examples import POSITION, SPEED, Examples, examples_from, join
from ..preprocessing.steps import Preprocessed, Steps, check_examples, preprocess
from ..recordings.lap import Lap
from ..recordings.selection import Mask
from .fitting import Patterns
from .options import TrainingOptions

FEWEST_EXAMPLES = 20
_FEWEST_LAPS_TO_SPARE_ONE = 3
_STRETCH_M = 100.0  # shorter ones are easier to guess from their neighbours
_HELD_OUT_EVERY = 5

# The default preset's errors, per m/s too slow and per half of the road's width. More for the
# position follows the teacher's line more closely, and leaves less of the network for speed.
_SPEED_COST, _POSITION_COST = 0.014, 0.15
# A m/s costs more time in a slow corner, so errors grow below this speed, down to the lowest.
_USUAL_SPEED_MPS, _LOWEST_SPEED_MPS = 45.0, 12.0
# Too slow always costs time; too fast often costs nothing, as the engine or the grip cap holds the
# car back. Less makes the pupil faster, less like its teacher, and more reliant on the cap.
_TOO_FAST_SHARE = 0.5


def held_out_rows(examples: Examples) -> Mask:
    """On each track: whole laps where it has enough, and otherwise the same stretches of each."""
    held_out = np.full(len(examples), False)
    for track in dict.fromkeys(examples.track):
        rows = np.flatnonzero(examples.track == track)
        numbers = {lap: number for number, lap in enumerate(dict.fromkeys(examples.lap[rows]))}
        if len(numbers) >= _FEWEST_LAPS_TO_SPARE_ONE:
            part = np.array([numbers[lap] for lap in examples.lap[rows]])
        else:
            part = np.unique(examples.distance_m[rows] // _STRETCH_M, return_inverse=True)[1] + 1
        held_out[rows] = part % _HELD_OUT_EVERY == 2
    return held_out


class Batch(NamedTuple):
    examples: Examples
    steps: Steps  # that are still to be done to them


@dataclass(frozen=True, eq=False)
class Material:
    examples: Examples  # of all the batches, before their steps
    batches: list[Batch]
    held_out: Mask

    @property
    def unseen(self) -> Examples:
        """The held-out examples, without any repeats and mirror images."""
        return self.examples.take(self.held_out & self.examples.original)

    def preprocessed(self, *, with_held_out: bool) -> Preprocessed:
        """Examples are held out first, so that no copy of one is trained on."""
        ends = np.cumsum([len(batch.examples) for batch in self.batches])
        wanted = np.split(~self.held_out | with_held_out, ends[:-1])
        done = [
            preprocess(batch.examples.where(rows), batch.steps)
            for batch, rows in zip(self.batches, wanted, strict=True)
            if rows.any()
        ]
        if len(done) == 1:
            return done[0]
        together = join([each.examples for each in done])
        return preprocess(together, Steps(normalisation=done[0].normalisation))


def gather(
    laps: Sequence[Lap], options: TrainingOptions, files: Sequence[ExampleFile] = ()
) -> Material:
    """Laps get the preset's steps. Files have had theirs, and get only those asked for by name."""
    batches = []
    chosen = LOOKAHEADS[options.preprocessing().lookahead]
    if files:
        stored = join([file.examples for file in files])
        if "lookahead" in options.steps and stored.lookahead != chosen:
            raise GhostlapError(
                "the examples were made with another lookahead; leave out --lookahead, or give laps"
            )
        chosen = stored.lookahead
        as_stored = Steps(normalisation=files[0].normalisation)
        batches.append(Batch(stored, options.preprocessing(as_stored)))
    if laps or not files:
        batches.append(Batch(examples_from(laps, chosen), options.preprocessing()))
    examples = join([batch.examples for batch in batches])
    check_examples(examples)
    material = Material(examples, batches, held_out_rows(examples))
    if len(examples) < FEWEST_EXAMPLES or not len(material.unseen):
        raise GhostlapError(
            f"there are only {len(examples)} examples, too few to hold some out; "
            "record at least a whole lap"
        )
    return material


def patterns_of(examples: Examples, options: TrainingOptions) -> Patterns:
    """The thesis counts all errors alike; the default counts them by what they cost in a race."""
    if options.preset == "thesis":
        return Patterns(examples.inputs, examples.outputs)
    speed_mps = np.maximum(examples.outputs[:, SPEED], _LOWEST_SPEED_MPS)
    speed_cost = _SPEED_COST * np.sqrt(_USUAL_SPEED_MPS / speed_mps)
    under = np.column_stack([speed_cost, np.full(len(examples), _POSITION_COST)])
    return Patterns(examples.inputs, examples.outputs, under, under * [_TOO_FAST_SHARE, 1.0])


def driving_errors(network: Network, examples: Examples) -> tuple[float, float]:
    """The roots of the mean squared errors: of speed in m/s, and of offset in metres."""
    errors = network.predict(examples.inputs) - examples.outputs
    errors[:, POSITION] *= examples.half_width_m
    speed_mps, offset_m = np.sqrt(np.mean(errors**2, axis=0)).tolist()
    return speed_mps, offset_m
