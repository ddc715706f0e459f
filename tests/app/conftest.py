import pytest
from app.driving import started


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    pytest.importorskip("shiny")
    with started(tmp_path_factory.mktemp("app")) as running:
        yield running
    assert running.log == ""
