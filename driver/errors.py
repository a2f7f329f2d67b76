"""The one error that ghostlap raises for bad input or a bad environment."""

import difflib
from collections.abc import Iterable


class GhostlapError(Exception):
    """A problem that the user can put right. The message is one line: cause, then remedy."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> GhostlapError:
    """The error for a name that is not among `known`, suggesting the nearest one."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.0)[0]
    return GhostlapError(f"unknown {kind} {name!r}; did you mean {spellings[nearest]!r}?")
