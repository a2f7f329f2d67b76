from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..driver.errors import GhostlapError
from . import learning, options
from .output import print_json, print_table, progress_bar


def command(
    sources: Annotated[list[Path], Argument(metavar="LAPS...", help="Folders of laps.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="EXAMPLES.csv", help="The file to write.")
    ],
    preset: learning.Preset = "default",
    lookahead: learning.Lookahead = None,
    drop_duplicates: learning.DropDuplicates = False,
    aravq: learning.Aravq = None,
    aravq_settings: learning.AravqSettings = None,
    reduction: learning.Reduction = None,
    section_angle: learning.SectionAngle = None,
    start_offset: learning.StartOffset = None,
    mirror: learning.Mirror = None,
    normalisation: learning.Normalisation = None,
    json: options.Json = False,
) -> None:
    """Turn laps into examples, as a CSV file that 'train' and other tools read.

    Example: ghostlap preprocess laps --reduction 0.05 -o examples.csv
    """
    from ..driver.lookahead import LOOKAHEADS
    from ..preprocessing.example_file import is_example_file, save_examples
    from ..preprocessing.examples import examples_from
    from ..preprocessing.steps import PRESET_STEPS, preprocess
    from ..recordings.folder import load_laps
    from ..recordings.selection import left_out

    if not is_example_file(output):
        raise GhostlapError(f"'train' would not take {output} for examples; end its name in .csv")
    changes = learning.step_changes(
        *(lookahead, drop_duplicates, aravq, aravq_settings),
        *(reduction, section_angle, start_offset, normalisation),
    )
    steps = PRESET_STEPS[preset].changed(
        changes if mirror is None else changes | {"mirror": mirror}
    )
    with progress_bar("Preprocessing"):
        laps = load_laps(*sources)
        prepared = preprocess(examples_from(laps, LOOKAHEADS[steps.lookahead]), steps)
        save_examples(prepared, output)
    if json:
        facts = {
            name: getattr(prepared, name) for name in ("counts", "categories", "normalisation")
        }
        print_json(facts | {"left_out": left_out(laps)})
    else:
        print_table(("after", "examples"), prepared.counts.items())
        learning.print_left_out(left_out(laps))
