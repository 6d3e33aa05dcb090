import locale
import os
from pathlib import Path

import pytest
from hypothesis import settings

from mtcombine.cli.main import main

# No deadline: an example may be the one that compiles a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def locale_is_left_alone():
    before = locale.setlocale(locale.LC_ALL)
    yield
    assert locale.setlocale(locale.LC_ALL) == before


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent.parent / "fixtures"


def _folder_from_environment(name):
    if not os.environ.get(name):
        pytest.skip(f"{name} is not set")
    return Path(os.environ[name])


@pytest.fixture(scope="session")
def moses_bin():
    return _folder_from_environment("MOSES_BIN")


@pytest.fixture(scope="session")
def moses_scripts():
    return _folder_from_environment("MOSES_SCRIPTS")


@pytest.fixture
def cli(capfd):
    """Run `mtcombine ARGUMENTS` in this process; gives the exit status, stdout and stderr."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run
