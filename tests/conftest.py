import os

import pytest
from hypothesis import settings

from tests import tiny
from tests.pages.browsing import browser, visit  # noqa: F401 (fixtures)

# Before Paddle loads. Runs are equal to the bit only with equal threads, in this process and in those it starts.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """No test reads or fills the user's caches."""
    os.environ["UIE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PPNLP_HOME"] = str(tmp_path_factory.mktemp("paddlenlp"))


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A prompt model that answers every label with each `<...>` in the text."""
    return tiny.write_planted(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="session")
def noisy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noisy")
    tiny.noisy_model(folder).write(folder)
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))
