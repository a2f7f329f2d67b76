"""The terminal while a person drives. It writes to standard error, leaving the rest for results."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live

from ..recordings.lap import LapSummary
from ..recordings.logbook import Status
from ..recordings.recorder import Recording
from ..recordings.replies import STOP_SIGNALS
from .output import counted, verdict


def follow(recording: Recording, laps: int | None, hint: str) -> list[LapSummary]:
    """Run a recording to its end, or to Ctrl-C, and give its laps."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    recorded, status = [], Status()
    live = Live("", console=console, transient=True, refresh_per_second=10, redirect_stdout=False)
    with _stopping_on_signals(recording), live:
        console.print(hint)
        for news in recording.run(laps):
            if isinstance(news, LapSummary):
                recorded.append(news)
                console.print(_lap_line(news))
                continue
            if news.connected != status.connected:
                console.print(
                    "The controls are back."
                    if news.connected
                    else "The controls are unplugged, so the car brakes. Plug them in to go on."
                )
            status = news
            live.update(status_line(status))
    return recorded


def status_line(status: Status) -> str:
    parts = [f"Lap {status.lap}", f"{max(status.lap_time_s, 0):6.1f} s"]
    if status.best_s is not None:
        gap = "" if status.gap_s is None else f"{status.gap_s:+.2f} s to the "
        parts.append(f"{gap}best {status.best_s:.3f} s")
    parts.append(counted(status.examples, "example"))
    if status.discarding:
        parts.append("discarding this lap")
    return "   ".join(parts)


def _lap_line(lap: LapSummary) -> str:
    fate = "Set aside" if lap.excluded else "Saved"
    return f"{fate} lap {lap.result.number}: {lap.result.time_s:.3f} s, {verdict(lap.result)}"


@contextmanager
def _stopping_on_signals(recording: Recording) -> Iterator[None]:
    """An exception could strike in the middle of saving a lap, so a signal only asks to stop."""
    handlers = {each: signal.signal(each, lambda *_: recording.stop()) for each in STOP_SIGNALS}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
