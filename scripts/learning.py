"""What `preprocess` and `train` share: their preprocessing options, and what they say of them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from typer import Option

from ..driver.errors import GhostlapError
from .options import names
from .output import counted

Preset = Annotated[
    Literal["default", "thesis"], Option(help="thesis follows Pettersson (2017) exactly.")
]
Lookahead = Annotated[
    str | None,
    Option(metavar="NAME", help="The 20 inputs: there-and-back, widening, even or segments."),
]
DropDuplicates = Annotated[
    bool, Option("--drop-duplicates", help="Keep one of each set of identical examples.")
]
Aravq = Annotated[
    Literal["off", "events", "prototypes"] | None,
    Option(help="Reduce by ARAVQ, to the examples at its events or to its prototypes."),
]
AravqSettings = Annotated[
    str | None, Option(metavar="N,A,E,D", help="ARAVQ's window, alpha, epsilon and delta.")
]
Reduction = Annotated[
    float | None, Option(metavar="RAD", help="Reduction balancing's threshold; 0 skips it.")
]
SectionAngle = Annotated[
    float | None, Option(metavar="RAD", help="Category balancing's section angle; 0 skips it.")
]
StartOffset = Annotated[
    float | None, Option(metavar="RAD", help="Where the sections start.  [default: -0.4]")
]
Mirror = Annotated[
    bool | None, Option("--mirror/--no-mirror", help="Also learn every turn the other way round.")
]
Normalisation = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="standardised, measured, measured-narrow, published or published-narrow.",
    ),
]


def step_changes(
    lookahead: str | None,
    drop_duplicates: bool,
    aravq: str | None,
    aravq_settings: str | None,
    reduction: float | None,
    section_angle: float | None,
    start_offset: float | None,
    normalisation: str | None,
) -> dict[str, Any]:
    """The options that were given, as changes to a preset's `Steps`."""
    changes = {
        "lookahead": lookahead,
        "drop_duplicates": drop_duplicates or None,
        "aravq": aravq,
        "reduction_rad": reduction,
        "section_rad": section_angle,
        "start_offset_rad": start_offset,
        "normalisation": normalisation,
    }
    if aravq_settings is not None:
        changes |= {"aravq": aravq or "events", "aravq_settings": _aravq_from(aravq_settings)}
    return {name: value for name, value in changes.items() if value is not None}


def _aravq_from(listed: str) -> Any:
    from ..preprocessing import aravq

    try:
        window, alpha, epsilon, delta = names(listed)
        return aravq.Aravq(int(window), float(alpha), float(epsilon), float(delta))
    except ValueError as error:
        raise GhostlapError(
            f"cannot read the ARAVQ settings {listed!r}; give four numbers, such as 3,0.03,0.4,0.1"
        ) from error


def print_left_out(left_out: Mapping[str, int]) -> None:
    if left_out:
        reasons = ", ".join(f"{count:,} for {reason}" for reason, count in left_out.items())
        print(f"Left out {counted(sum(left_out.values()), 'example')}: {reasons}.")
