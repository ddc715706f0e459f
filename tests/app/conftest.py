import pytest
from app.driving import started


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    pytest.importorskip("shiny")
    # Each tab would start a worker for every core, which takes longer than these small studies do.
    with started(tmp_path_factory.mktemp("app"), LOKY_MAX_CPU_COUNT="1") as running:
        yield running
    assert running.log == ""
