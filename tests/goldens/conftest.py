import pytest

from pytest_chp.goldens.load import load_goldens


@pytest.fixture
def load(tmp_path):
    def load(suffix, content):
        path = tmp_path / f"goldens.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_goldens([path])

    return load
