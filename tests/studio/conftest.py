import pytest

from evals.benchmarks.browser import chromium, chromium_program
from inkgate.studio.server import Studio
from tests.support.required import skip_unless_required
from tests.support.studio import Client


@pytest.fixture
def studio(book):
    with Studio(book.root, port=0).in_background() as served:
        yield served


@pytest.fixture
def client(studio):
    return Client(studio)


@pytest.fixture(scope="module")
def browser():
    if not chromium_program():
        skip_unless_required("chromium is not on PATH")
    with chromium(chromium_program()) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """It may raise no error, and ask nothing of anywhere but the studio."""
    page, errors, origins = browser.new_page(), [], set()
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
    page.on("request", lambda request: origins.add(request.url.split("/")[2]))
    yield page
    page.context.close()
    assert not errors
    assert len(origins) == 1
