import pytest

from tests.support.docs import write_examples


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("consensus")
    write_examples("docs/consensus.md#packets", folder)
    return folder


@pytest.fixture(scope="module")
def origin(examples):
    return (examples / "origin.txt").read_text()


@pytest.fixture(scope="module")
def reply(examples):
    return (examples / "reply.txt").read_text()
