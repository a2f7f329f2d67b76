"""The manual's examples work: fenced blocks are run, and other commands must at least parse."""

import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer

from ghostlap.scripts.main import app

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
RUNNABLE = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}
BLOCKS = [
    pytest.param(language, code, id=f"{page.stem}-{language}")
    for page, text in sorted(PAGES.items())
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    if language == "sh" or page.stem == "python"
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_a_block_runs(tmp_path, language, code):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    finished = subprocess.run(
        [*RUNNABLE[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr


def test_every_command_line_is_one_that_ghostlap_takes():
    commands = typer.main.get_command(app).commands
    lines = [
        line for text in PAGES.values() for line in re.findall(r"^(?: {4})?ghostlap .*", text, re.M)
    ]
    for line in lines:
        _, name, *arguments = shlex.split(line, comments=True)
        commands[name].make_context(name, arguments)
    assert len(lines) > 30


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_functions_named_for_each_command_exist():
    names = re.findall(
        r"`(?:with )?(\w+\.\w+)\.(\w+)", PAGES[ROOT / "docs/python.md"].split("| Command")[1]
    )
    assert len(names) > 15
    for module, function in names:
        assert hasattr(import_module(f"ghostlap.{module}"), function), (module, function)
