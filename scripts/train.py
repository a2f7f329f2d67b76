from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..driver.errors import GhostlapError
from ..driver.files import check_writable
from . import learning, options
from .output import counted, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from ..driver.driver import Driver


def print_training(driver: "Driver") -> None:
    record = driver.training
    print(
        f"Trained a {'-'.join(map(str, driver.network.sizes))} network on "
        f"{counted(record['examples'], 'example')} from {counted(len(record['laps']), 'lap')}. "
        f"Held-out error: {record['speed_error_mps']:.2f} m/s, {record['offset_error_m']:.2f} m."
    )
    learning.print_left_out(record.get("left_out", {}))


def _print_search(driver: "Driver") -> None:
    rows = [
        (
            each["lookahead"],
            ",".join(map(str, each["hidden"])),
            each["weights"],
            f"{each['error']:.4f}",
            f"{each['speed_error_mps']:.2f}",
            f"{each['offset_error_m']:.2f}",
        )
        for each in driver.training["search"]
    ]
    print_table(("lookahead", "hidden", "weights", "error", "speed (m/s)", "offset (m)"), rows)
    print("Held-out errors: the mean of the best three of ten runs. The first was then trained.")


def _layers(listed: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, options.names(listed)))
    except ValueError as error:
        raise GhostlapError(
            f"cannot have {listed!r} hidden neurons; give a number, or two such as 12,6"
        ) from error


def command(
    sources: Annotated[
        list[Path],
        Argument(metavar="(LAPS | EXAMPLES.csv)...", help="Folders of laps, or files of examples."),
    ],
    output: options.DriverOutput,
    preset: learning.Preset = "default",
    hidden: Annotated[
        str | None, Option(metavar="N[,N]", help="Neurons in each hidden layer.  [default: 8]")
    ] = None,
    search: Annotated[
        bool, Option("--search", help="Compare lookaheads and hidden sizes, and train the best.")
    ] = False,
    iterations: Annotated[
        int | None, Option(metavar="N", help="The most steps; 0 leaves the network untrained.")
    ] = None,
    restarts: Annotated[
        int | None, Option(metavar="N", help="Runs from other starting weights; the best is kept.")
    ] = None,
    patience: Annotated[
        int | None,
        Option(metavar="N", help="Stop after N steps with no better held-out error; 0 is never."),
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(metavar="T", help="Stop once every normalised output is within T of its target."),
    ] = None,
    lookahead: learning.Lookahead = None,
    drop_duplicates: learning.DropDuplicates = False,
    aravq: learning.Aravq = None,
    aravq_settings: learning.AravqSettings = None,
    reduction: learning.Reduction = None,
    section_angle: learning.SectionAngle = None,
    start_offset: learning.StartOffset = None,
    mirror: learning.Mirror = None,
    normalisation: learning.Normalisation = None,
    seed: options.Seed = 0,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Train a driver on recorded laps.

    Laps get the preset's preprocessing, which mirrors. A file from 'ghostlap preprocess' gets only
    the steps that are named here.

    Example: ghostlap train laps -o my.driver
    """
    from ..driver.driver import save_driver
    from ..preprocessing.example_file import is_example_file, load_examples
    from ..racing.cluster import on_cluster
    from ..recordings.folder import load_laps
    from ..training.search import HIDDEN_SIZES, train_best
    from ..training.train import TrainingOptions, train

    steps = learning.step_changes(
        *(lookahead, drop_duplicates, aravq, aravq_settings),
        *(reduction, section_angle, start_offset, normalisation),
    )
    layers = TrainingOptions.hidden if hidden is None else _layers(hidden)
    chosen = TrainingOptions(
        preset, layers, mirror, seed, iterations, restarts, patience, tolerance, steps
    )
    check_writable(output)
    with progress_bar("Training") as progress, on_cluster(cluster):
        laps = load_laps(*(source for source in sources if not is_example_file(source)))
        files = [load_examples(source) for source in sources if is_example_file(source)]
        if search:
            sizes = HIDDEN_SIZES if hidden is None else [_layers(hidden)]
            driver = train_best(laps, chosen, progress, files, sizes)
        else:
            driver = train(laps, chosen, progress, files)
    save_driver(driver, output)
    if json:
        print_json(driver.training)
        return
    if search:
        _print_search(driver)
    print_training(driver)
