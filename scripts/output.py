"""Printing: results go to standard output, and progress to standard error if that is a terminal."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..driver.timing import LapResult

LAP_HEADINGS = ("lap", "time (s)", "top (km/h)", "damage", "verdict")


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))


def printable(text: object) -> str:
    """Names come from users' files, and must not be able to command the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in str(text))


def say(news: str) -> None:
    """News goes to standard error, so that a result can be piped."""
    print(printable(news), file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned to the right."""
    lines = [[printable(cell) for cell in row] for row in (headings, *rows)]
    formats = []
    for heading, *cells in zip(*lines, strict=True):
        numeric = all(
            cell.strip("+-~%").replace(".", "").isdigit() or cell == "-" for cell in cells
        )
        formats.append(f"{'>' if numeric else '<'}{max(map(len, [heading, *cells]))}")
    for line in lines:
        print("  ".join(map(format, line, formats)).rstrip())


def verdict(lap: "LapResult") -> str:
    if lap.clean:
        return "clean"
    faults = {
        "unfinished": not lap.complete,
        "left the road": not lap.on_road,
        "hit a wall or cut a corner": lap.valid is False,
        "damaged": lap.valid is None and lap.damage > 0,
    }
    return ", ".join(fault for fault, applies in faults.items() if applies)


def lap_cells(lap: "LapResult") -> tuple[object, ...]:
    """A row under LAP_HEADINGS."""
    from ..driver.maths import KMH_PER_MPS

    top_kmh = lap.top_speed_mps * KMH_PER_MPS
    return lap.number, f"{lap.time_s:.3f}", f"{top_kmh:.0f}", f"{lap.damage:.0f}", verdict(lap)


def lap_json(lap: "LapResult") -> dict[str, Any]:
    return asdict(lap) | {"clean": lap.clean}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share done. Until it is called, the bar just pulses."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(description, total=None)
        yield lambda share: bar.update(task, completed=share, total=1.0)
