"""The `ghostlap` command. Commands import what they need only when they run, so help is quick."""

import sys
from importlib import import_module

import typer

from ..driver.errors import GhostlapError
from ..driver.startup import start_quickly

# In the order of a user's work. Each names a module here that has a function `command`.
_COMMANDS = (
    *("demo", "doctor", "tracks", "serve", "wheel", "record", "import_", "laps", "preprocess"),
    *("train", "race", "practice", "bench", "study", "report"),
)

app = typer.Typer(
    help="Record laps in TORCS, train a driver on them, and race it. Start with 'ghostlap demo'.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in _COMMANDS:
    app.command(_name.rstrip("_"))(import_module(f".{_name}", __package__).command)


def main() -> None:
    start_quickly()
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="ghostlap", standalone_mode=False)
    except GhostlapError as error:
        status = _complain(str(error), 1)
    except typer.TyperException as error:
        status = _complain(f"{error.format_message()} See --help.", error.exit_code)
    except OSError as error:
        status = _complain(str(error), 1)
    sys.exit(status)


def _complain(message: str, status: int) -> int:
    print(f"ghostlap: {' '.join(message.split())}", file=sys.stderr)
    return status
