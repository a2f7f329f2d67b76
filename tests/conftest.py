import pytest
from hypothesis import settings

from ghostlap.recordings.folder import load_laps
from ghostlap.recordings.teacher import record_teacher
from ghostlap.simulator.race import Race

# Seeded, and without deadlines, since a first call compiles.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def surveys(tmp_path_factory, monkeypatch):
    """Every test starts with no surveys, and leaves the user's own alone."""
    folder = tmp_path_factory.mktemp("surveys")
    monkeypatch.setenv("GHOSTLAP_SURVEYS", str(folder))
    return folder


@pytest.fixture(scope="session")
def teacher_folder(tmp_path_factory):
    """Gives the folder of inferno's standard race on a track. Tests must not change it."""
    folders = {}

    def folder_for(track):
        if track not in folders:
            folders[track] = tmp_path_factory.mktemp(track)
            list(record_teacher(Race(track, teacher="inferno"), folders[track]))
        return folders[track]

    return folder_for


@pytest.fixture(scope="session")
def teacher_laps(teacher_folder):
    return lambda track: load_laps(teacher_folder(track))
