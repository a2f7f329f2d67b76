"""How to train a driver: a preset, and what to change in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..driver.errors import GhostlapError
from ..preprocessing.steps import PRESET_STEPS, Steps
from .fitting import FitOptions

_PRESET_FITS = {
    "default": FitOptions(iterations=100, restarts=4, patience=20),
    "thesis": FitOptions(method="backpropagation", iterations=200),
}


@dataclass(frozen=True)
class TrainingOptions:
    """What is None is as the preset has it."""

    preset: Literal["default", "thesis"] = "default"
    hidden: int | tuple[int, ...] = 8  # the neurons in one layer, or in each of two
    mirror: bool | None = None
    seed: int = 0
    iterations: int | None = None  # at most; 0 leaves the network untrained
    restarts: int | None = None
    patience: int | None = None
    tolerance: float | None = None
    steps: Mapping[str, Any] = field(default_factory=dict)  # changes to the preset's `Steps`

    def __post_init__(self) -> None:
        if self.preset not in _PRESET_FITS:
            raise GhostlapError(f"there is no preset {self.preset!r}; choose default or thesis")
        self.fitting()  # both check their own ranges
        self.preprocessing()

    def preprocessing(self, usual: Steps | None = None) -> Steps:
        """The preset's steps, or else `usual`, with the changes asked for."""
        mirror = {} if self.mirror is None else {"mirror": self.mirror}
        return (usual or PRESET_STEPS[self.preset]).changed({**self.steps, **mirror})

    def fitting(self) -> FitOptions:
        names = ("seed", "iterations", "restarts", "patience", "tolerance")
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        hidden = (self.hidden,) if isinstance(self.hidden, int) else tuple(self.hidden)
        return replace(_PRESET_FITS[self.preset], hidden=hidden, **given)
