import functools
import os
from pathlib import Path

import emulator
import pytest


@pytest.fixture(scope="session")
def run():
    """`emulator.run`, which first builds the preset."""
    build = functools.cache(emulator.build)

    def build_and_run(preset, *arguments, **options):
        build(preset)
        return emulator.run(preset, *arguments, **options)

    return build_and_run


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    return emulator.to_raw(emulator.SPEECH, tmp_path_factory.mktemp("speech") / "speech.raw")


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("COCHLET_CORPUS"):
        pytest.skip("COCHLET_CORPUS is not set")
    return Path(os.environ["COCHLET_CORPUS"])
