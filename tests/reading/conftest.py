import pytest

from mcgurk.reading.reader import read


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def parse(write):
    """Reads text as a file."""
    return lambda text, **options: read(write(text), **options)


@pytest.fixture
def answered(parse):
    """Reads one person's answers to one stimulus."""

    def answered(*answers, name="AbaVga", **options):
        quoted = (answer.replace('"', '""') for answer in answers)
        return parse(
            "participant,stimulus,response\n" + "".join(f'p,{name},"{a}"\n' for a in quoted), **options
        )

    return answered


@pytest.fixture
def cells():
    """A dataset as {(participant, stimulus): (fused, trials)}, or to rates when trials are not known."""
    return lambda data: {
        (row.participant, row.stimulus): row.rate if data.trials is None else (row.fused, row.trials)
        for row in data.counts.itertuples()
    }


@pytest.fixture
def fates():
    return lambda data: {fate: count for fate, count in data.audit.rows.to_numpy() if count}
