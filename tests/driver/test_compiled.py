import os
import shutil
import subprocess
import sys
from pathlib import Path

import ghostlap.driver

CALLER = """
from ..driver.cardamone import published_steer
from ..driver.compiled import compiled

@compiled
def loop():
    return published_steer(0.0, 1.0, 1.0)
"""


def test_a_cached_loop_notices_an_edited_controller_in_another_file(tmp_path):
    shutil.copytree(Path(ghostlap.driver.__file__).parent, tmp_path / "copy_of" / "driver")
    (tmp_path / "copy_of/simulator").mkdir()
    (tmp_path / "copy_of/simulator/caller.py").write_text(CALLER)

    def steer_and_cache_hits():
        program = (
            "from copy_of.simulator.caller import loop as f; print(f(), len(f.stats.cache_hits))"
        )
        environment = os.environ | {"GHOSTLAP_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert steer_and_cache_hits() == ["0.05", "0"]
    assert steer_and_cache_hits() == ["0.05", "1"]
    controller = tmp_path / "copy_of/driver/cardamone.py"
    controller.write_text(controller.read_text().replace("= 0.05", "= 0.07"))
    assert steer_and_cache_hits() == ["0.07", "0"]
