"""Making the environment known to Gymnasium, without importing it for those who do not use it."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ENV_ID = "Torcs-v0"


def register_with_gymnasium() -> None:
    """Now if Gymnasium has been imported, and otherwise as soon as it is."""
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _ImportWatcher())


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        ENV_ID,
        entry_point=f"{__package__}.env:TorcsEnv",
        vector_entry_point=f"{__package__}.env_vector:TorcsVectorEnv",
    )


class _ImportWatcher:
    """`gymnasium.make` imports this package to register it, which does nothing a second time."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        later_finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in later_finders)), None)
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            loader.exec_module = execute_and_register
        return spec
