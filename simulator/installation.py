"""Where the distribution's TORCS lives."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from ..driver.errors import GhostlapError

_LIBRARY_FOLDERS = ("lib/*-linux-gnu/torcs", "lib/torcs", "lib64/torcs")


@dataclass(frozen=True)
class Installation:
    libraries: Path
    data: Path


def find_torcs() -> Installation:
    """TORCS under /usr, or under the prefix that GHOSTLAP_TORCS names."""
    if sys.platform != "linux":
        raise GhostlapError(
            "hosting TORCS needs Linux or WSL; here, start an SCR server and use --connect"
        )
    prefix = Path(os.environ.get("GHOSTLAP_TORCS", "/usr")).resolve()
    data = prefix / "share/games/torcs"
    for pattern in _LIBRARY_FOLDERS:
        for engine in prefix.glob(f"{pattern}/lib/libraceengine.so"):
            if (data / "tracks").is_dir():
                return Installation(engine.parent.parent, data)
    raise GhostlapError(
        f"TORCS is not installed under {prefix}; install it with 'sudo apt-get install torcs'"
    )


def wrong_layout(detail: str) -> GhostlapError:
    return GhostlapError(
        f"this TORCS is not laid out like the unpatched 64-bit 1.3.7 ({detail}); install the "
        "distribution's with 'sudo apt-get install torcs', or race against yours with --connect"
    )
