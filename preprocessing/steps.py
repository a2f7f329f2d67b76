"""Which preprocessing to do, and doing it in the published order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ..driver.errors import GhostlapError, unknown_name
from ..driver.lookahead import LOOKAHEADS
from ..driver.network import Scale
from .aravq import Aravq, as_prototypes, at_events
from .categories import SECTION_RAD, START_OFFSET_RAD, balanced, category_counts
from .duplicates import distinct_rows
from .examples import Examples
from .mirroring import with_mirror_images
from .normalisation import NORMALISATIONS, scales_for
from .reduction import reduced

# Larger removes more contradictions, and more of the detail of the road.
REDUCTION_RAD = 0.05
_ANGLE_RANGE_RAD = (1e-6, 100.0)
_LARGEST_VALUE = 1e6  # far beyond any angle, speed or position, and far from overflow
_ARAVQ_REDUCERS = {"events": at_events, "prototypes": as_prototypes}


@dataclass(frozen=True)
class Steps:
    """By default, examples are left as they are."""

    lookahead: str = "there-and-back"  # a name in LOOKAHEADS
    drop_duplicates: bool = False
    aravq: str = "off"  # or "events" or "prototypes"
    aravq_settings: Aravq = field(default_factory=Aravq)
    reduction_rad: float = 0.0  # 0 is no reduction balancing
    section_rad: float = 0.0  # 0 is no category balancing
    start_offset_rad: float = START_OFFSET_RAD
    mirror: bool = False
    normalisation: str = "standardised"  # one of NORMALISATIONS

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("lookahead", self.lookahead, list(LOOKAHEADS)),
            ("use of ARAVQ", self.aravq, ["off", *_ARAVQ_REDUCERS]),
            ("normalisation", self.normalisation, NORMALISATIONS),
        ):
            if name not in known:
                raise GhostlapError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
        least_rad, most_rad = _ANGLE_RANGE_RAD
        for kind, angle_rad in (
            ("reduction threshold", self.reduction_rad),
            ("section angle", self.section_rad),
        ):
            if not (angle_rad == 0 or least_rad <= angle_rad <= most_rad):
                raise GhostlapError(
                    f"the {kind} cannot be {angle_rad}; give {least_rad:f} to {most_rad:g} "
                    "radians, or 0 to skip the step"
                )
        if not abs(self.start_offset_rad) <= most_rad:
            raise GhostlapError(
                f"the start offset cannot be {self.start_offset_rad}; "
                f"give {-most_rad:g} to {most_rad:g} radians"
            )

    def changed(self, changes: Mapping[str, Any]) -> "Steps":
        known = [each.name for each in fields(self)]
        for name in changes.keys() - known:
            raise unknown_name("preprocessing step", name, known)
        return replace(self, **changes)


PRESET_STEPS = {
    "default": Steps(mirror=True),
    "thesis": Steps(
        lookahead="segments",
        reduction_rad=REDUCTION_RAD,
        section_rad=SECTION_RAD,
        mirror=True,
        normalisation="published",
    ),
}


@dataclass(frozen=True, eq=False)
class Preprocessed:
    examples: Examples  # still in their own units
    scales: tuple[Scale, Scale]  # which normalise the inputs and the outputs
    normalisation: str
    counts: dict[str, int]  # of examples, at first and after each step that was done
    categories: dict[str, list[dict[str, Any]]]  # `category_counts`, "before" and "after"


def check_examples(examples: Examples) -> None:
    if not len(examples):
        raise GhostlapError("there are no examples; record at least a whole lap on the road")
    numbers = (examples.inputs, examples.outputs, examples.half_width_m, examples.distance_m)
    extremes = [(values.min(), values.max()) for values in numbers]
    if not np.abs(extremes).max() <= _LARGEST_VALUE:
        raise GhostlapError("some examples are missing a number, or are huge; remove those rows")


def preprocess(examples: Examples, steps: Steps) -> Preprocessed:
    """Duplicates, ARAVQ, reduction, categories, mirroring and normalisation, in that order."""
    check_examples(examples)
    sections = (steps.section_rad or SECTION_RAD, steps.start_offset_rad)
    counts, before = {"selection": len(examples)}, category_counts(examples, *sections)
    if steps.drop_duplicates:
        examples = examples.where(distinct_rows(examples.inputs, examples.outputs))
        counts["duplicate removal"] = len(examples)
    if steps.aravq != "off":
        examples = _ARAVQ_REDUCERS[steps.aravq](examples, steps.aravq_settings)
        counts[f"ARAVQ {steps.aravq}"] = len(examples)
        if not len(examples):
            raise GhostlapError("ARAVQ found no prototype; raise epsilon, or shorten the window")
    if steps.reduction_rad:
        examples = reduced(examples, steps.reduction_rad)
        counts["reduction balancing"] = len(examples)
    if steps.section_rad:
        examples = balanced(examples, *sections)
        counts["category balancing"] = len(examples)
    after = category_counts(examples, *sections)
    if steps.mirror:
        examples = with_mirror_images(examples)
        counts["mirroring"] = len(examples)
        after = [category | {"count": 2 * category["count"]} for category in after]
    scales = scales_for(examples.inputs, examples.outputs, steps.normalisation)
    categories = {"before": before, "after": after}
    return Preprocessed(examples, scales, steps.normalisation, counts, categories)
