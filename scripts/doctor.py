from dataclasses import asdict

from typer import Exit

from . import options
from .output import print_json, print_table, progress_bar


def command(connect: options.Connect = None, json: options.Json = False) -> None:
    """Check TORCS, the display, wheels and a server.

    Example: ghostlap doctor --connect 127.0.0.1:3001
    """
    from ..racing.doctor import diagnose

    with progress_bar("Checking"):
        findings = diagnose(connect)
    if json:
        print_json([asdict(finding) for finding in findings])
    else:
        print_table(
            ("check", "result", "detail"),
            (
                (one.subject, "ok" if one.ok else "FAILED" if one.vital else "note", one.detail)
                for one in findings
            ),
        )
    if any(finding.vital and not finding.ok for finding in findings):
        raise Exit(1)
