import pytest

from inkgate.studio.server import Studio
from tests.support.studio import Client


@pytest.fixture
def studio(book):
    with Studio(book.root, port=0).in_background() as served:
        yield served


@pytest.fixture
def client(studio):
    return Client(studio)
