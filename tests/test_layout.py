"""Data flows one way: each folder imports only those before it."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ALL_ABOVE = {"driver", "simulator", "recordings", "preprocessing", "racing"}
MAY_IMPORT = {
    "driver": set(),
    "simulator": {"driver"},
    "recordings": {"driver", "simulator"},
    "preprocessing": {"driver", "recordings"},
    "racing": {"driver", "simulator", "recordings"},
    "training": ALL_ABOVE,
    "reports": ALL_ABOVE | {"training"},
    "scripts": ALL_ABOVE | {"training", "reports"},
}


def imports_of(folder):
    """Pairs of how many dots an import starts with, and its first name."""
    for source in (ROOT / folder).glob("*.py"):
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import) or (
                isinstance(node, ast.ImportFrom) and not node.module
            ):
                yield from (
                    (getattr(node, "level", 0), one.name.split(".")[0]) for one in node.names
                )
            elif isinstance(node, ast.ImportFrom):
                yield node.level, node.module.split(".")[0]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_before_it(folder):
    imports = set(imports_of(folder))
    assert {name for dots, name in imports if dots == 2} <= MAY_IMPORT[folder]
    assert (0, "ghostlap") not in imports
    assert folder == "simulator" or folder == "recordings" or (0, "ctypes") not in imports
