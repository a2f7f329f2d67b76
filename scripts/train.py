from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from . import options
from .output import counted, print_json, progress_bar

if TYPE_CHECKING:
    from ..driver.driver import Driver


def print_training(driver: "Driver") -> None:
    record = driver.training
    print(
        f"Trained a {'-'.join(map(str, driver.network.sizes))} network on "
        f"{counted(record['examples'], 'example')} from {counted(len(record['laps']), 'lap')}. "
        f"Held-out error: {record['speed_error_mps']:.2f} m/s, {record['offset_error_m']:.2f} m."
    )


def command(
    sources: Annotated[list[Path], Argument(metavar="LAPS...", help="Folders of laps.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="DRIVER", help="The driver file to write.")
    ],
    preset: Annotated[
        Literal["default", "thesis"], Option(help="thesis follows Pettersson (2017) exactly.")
    ] = "default",
    hidden: Annotated[int, Option(metavar="N", help="Neurons in the hidden layer.")] = 8,
    mirror: Annotated[bool, Option(help="Also learn every turn the other way round.")] = True,
    iterations: Annotated[
        int | None, Option(metavar="N", help="Training steps; 0 leaves the network untrained.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Train a driver on recorded laps.

    Example: ghostlap train laps -o my.driver
    """
    from ..driver.driver import save_driver
    from ..recordings.folder import load_laps
    from ..training.train import TrainingOptions, train

    chosen = TrainingOptions(preset, hidden, mirror, seed, iterations)
    with progress_bar("Training") as progress:
        driver = train(load_laps(*sources), chosen, progress)
    save_driver(driver, output)
    if json:
        print_json(driver.training)
    else:
        print_training(driver)
