"""Make the driver that ships in the package, resuming from the Plans already in FOLDER.

Run it with `python -m ghostlap.scripts.make_shipped FOLDER`.
"""

from pathlib import Path

import typer

from ..driver.driver import SHIPPED_DRIVER, save_driver
from ..training.ship import practised_plans, shipped_driver


def main(folder: Path, cores: int = -1) -> None:
    plans = []
    for plan in practised_plans(folder, cores):
        plans.append(plan)
        print(plan.track.name, plan.car, plan.practised and plan.practised.lap_time_s, flush=True)
    save_driver(shipped_driver(plans), SHIPPED_DRIVER)


if __name__ == "__main__":
    typer.run(main)
